"""The learners of document classifiers, as scikit-learn estimators."""
