"""Feature hashing and the online learners that all models share."""
