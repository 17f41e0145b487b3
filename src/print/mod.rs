//! Data to text. The functions are pure, and foreign text is escaped for where it lands.

pub mod amd;
pub mod bench;
pub mod clinfo;
pub mod diagnosis;
pub mod diff;
pub mod document;
pub mod hashcat;
pub mod html;
pub mod image_formats;
pub mod john;
pub mod kernel_faults;
pub mod markdown;
pub mod nfd;
pub mod objects;
pub mod overview;
pub mod profile;
pub mod prometheus;
pub mod replay;
pub mod run;
pub mod sanitize;
pub mod sarif;
pub mod style;
pub mod table;
pub mod trace;
pub mod width;
