"""GFETrack: template and search features, fused by fast self-attention and enhanced cross-attention."""
