//! Input of the largest size, and beyond.
