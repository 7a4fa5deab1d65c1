# The `small` preset is the defaults.
{}
