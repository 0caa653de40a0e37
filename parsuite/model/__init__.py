"""What all kinds of model share: their interface, their settings, their confidence and their file."""
