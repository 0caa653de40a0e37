"""The lecture's studies on 20 Newsgroups."""
