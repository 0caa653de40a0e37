"""Teaching a fast student with the labels of a large teacher."""
