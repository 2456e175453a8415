"""What the replica-symmetric potential predicts as L grows.
Its minimum, its thresholds, and state evolution with and without spatial coupling."""
