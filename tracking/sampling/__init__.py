"""From stores to training crops. Everything random is drawn from the generator that is passed in."""
