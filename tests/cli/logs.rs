//! What `doctor` makes of programs' logs.
