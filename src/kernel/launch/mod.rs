//! One launch of a kernel, as plain data: its sizes, its arguments and what its buffers hold.
//!
//! It is the same whether it was read from a file or captured in a running program.

pub mod file;
mod fit;
pub mod format;
mod grid;
pub mod sampler;
pub mod save;

use std::io;
use std::sync::Arc;

use rangemap::RangeSet;

pub use fit::fit;
pub use grid::{Grid, GroupShape, choose_local_size, spelt};

/// Offsets of bytes.
pub type ByteRanges = RangeSet<u64>;

/// All that decides what a kernel does.
#[derive(Clone)]
pub struct Launch {
    pub kernel: String,
    pub grid: Grid,
    /// The local size was left to the driver, which may choose another than the grid's.
    pub is_local_size_chosen: bool,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// The memory behind the buffers and images. Arguments that overlap name the same one.
    pub storages: Vec<Storage>,
}

impl Launch {
    pub fn has_unset_bytes(&self) -> bool {
        let has_gap = |storage: &Storage| storage.set.gaps(&(0..storage.size)).next().is_some();
        self.storages.iter().any(has_gap)
    }
}

/// What a parameter is given.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Buffer(View),
    /// A null pointer in the place of a buffer.
    Null,
    Local {
        bytes: u64,
    },
    /// The bytes of a scalar, a vector or a struct.
    Value(Vec<u8>),
    Image(Image),
    /// As OpenCL C's constants, such as `CLK_FILTER_LINEAR`, combine.
    Sampler(u32),
}

/// A buffer or a sub-buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// An index into `Launch::storages`.
    pub storage: usize,
    /// In bytes from the start of the storage.
    pub origin: u64,
    pub size: u64,
}

/// An image, whose pixels lie in a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Image {
    pub view: View,
    pub kind: ImageKind,
    /// A `cl_channel_order`.
    pub channel_order: u32,
    /// A `cl_channel_type`.
    pub channel_type: u32,
    /// In pixels, and 1 in a dimension that it does not have.
    pub width: u64,
    pub height: u64,
    pub depth: u64,
    /// The number of images in an array, or 1.
    pub layers: u64,
    /// In bytes from one row to the next.
    pub row_pitch: u64,
    /// In bytes from one slice or layer to the next.
    pub slice_pitch: u64,
}

/// The types of image in OpenCL 1.2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageKind {
    OneD,
    OneDBuffer,
    OneDArray,
    TwoD,
    TwoDArray,
    ThreeD,
}

/// One allocation of global memory, as it is when the launch begins.
#[derive(Clone)]
pub struct Storage {
    pub size: u64,
    /// The bytes that something has written, or may have.
    pub set: ByteRanges,
    pub contents: Arc<dyn Contents>,
}

/// Gives a storage's bytes piece by piece, so that only those which are touched are ever held.
pub trait Contents: Send + Sync {
    /// The piece lies within the storage.
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()>;
}

/// These bytes, and zeros after them.
impl Contents for Vec<u8> {
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let known = self.get(offset as usize..).unwrap_or_default();
        let (copied, rest) = into.split_at_mut(known.len().min(into.len()));
        copied.copy_from_slice(&known[..copied.len()]);
        rest.fill(0);
        Ok(())
    }
}
