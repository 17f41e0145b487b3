//! What `doctor` tells people to install, by system, release, GPU and container.
