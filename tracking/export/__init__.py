"""From a bundle to ONNX graphs, in float32 or int8. It records a tracker's calls, so it fits any tracker."""

from tracking import runtimes  # noqa: F401 # It turns ONNX Runtime's telemetry off, before anything loads that.
