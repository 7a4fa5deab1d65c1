"""FQTrack: a memory of past frames, which a learned judge of tracking quality keeps clean."""
