//! `Report` to text. Pure functions; a driver's text is escaped for where it lands.

pub mod clinfo;
pub mod escape;
pub mod overview;
pub mod style;
pub mod units;
