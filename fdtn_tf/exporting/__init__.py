"""SavedModel and TFLite exports, each checked against the Keras model."""
