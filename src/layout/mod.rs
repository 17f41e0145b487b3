//! How other tools lay out their listings: the facts that a printer and a reader share.

pub mod amd;
pub mod clinfo;
pub mod image_formats;
pub mod john;
