"""One file a classifier, behind one interface; training, confidence and the model file."""
