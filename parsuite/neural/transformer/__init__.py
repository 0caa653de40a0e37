"""The pretrained encoder of the kind `transformer`."""
