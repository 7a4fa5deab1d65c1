"""The orchestration around `tracking`: the workspace, its stages, the flow and the command line."""
