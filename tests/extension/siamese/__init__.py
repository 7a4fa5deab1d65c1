"""The least that a tracker needs: it correlates the search crop with the first frame's target."""
