//! Fetches a held launch's bytes from the program, as they are asked for.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::calls::constants::CL_SUCCESS;
use crate::kernel::launch::{Contents, Image, ImageKind};
use crate::opencl::errors::opencl_error;
use crate::program::ledger::{Access, Memory};
use crate::program::process::is_running;
use crate::record::office::{Desk, Office, Order, Piece, Position, WINDOW_BYTES};
use crate::record::{READ_PATIENCE, READ_TIMED_OUT};

/// How often clscope looks whether a process that has not answered is still there.
const NAP: Duration = Duration::from_millis(250);

/// The thread of the program that reads for one launch. It takes one order at a time.
pub struct Courier {
    office: Office<'static>,
    process: u32,
    /// Absent once it has failed to answer, or has been dismissed.
    desk: Mutex<Option<Desk<'static>>>,
}

impl Courier {
    pub fn new(office: Office<'static>, desk: Desk<'static>, process: u32) -> Arc<Courier> {
        Arc::new(Courier {
            office,
            process,
            desk: Mutex::new(Some(desk)),
        })
    }

    /// Later reads fail, since the desk may then be another thread's.
    pub fn dismiss(&self) {
        *self.desk.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// `into` is as long as the piece.
    fn fetch(&self, piece: Piece, into: &mut [u8]) -> io::Result<()> {
        let mut place = self.desk.lock().unwrap_or_else(PoisonError::into_inner);
        let gone = || io::Error::other("the program has ended, or no longer answers");
        let desk = place.ok_or_else(gone)?;
        let heard = desk.reports().rings();
        desk.give(Order::Read(piece));
        let mut waited = Duration::ZERO;
        loop {
            desk.reports().wait(heard, NAP);
            waited += NAP;
            if desk.reports().rings() != heard {
                break;
            }
            if desk.is_abandoned() || !is_running(self.process) || waited > 3 * READ_PATIENCE {
                *place = None;
                return Err(gone());
            }
        }
        let reason = match desk.reported_code() {
            CL_SUCCESS => {
                self.office.copy_window(into);
                return Ok(());
            }
            READ_TIMED_OUT => format!(
                "the driver has not read it in {} s",
                READ_PATIENCE.as_secs()
            ),
            code => match opencl_error(code) {
                Some(error) => format!("the driver gives {}", error.name),
                None => format!("the driver gives the error {code}"),
            },
        };
        Err(io::Error::other(reason))
    }
}

/// A memory object through which a part of a storage can be read.
struct Opening {
    bytes: Range<u64>,
    access: Access,
    /// The image and the size of its pixels, unless it is read as a buffer.
    pixels: Option<(Image, u64)>,
}

/// One storage of a held launch.
///
/// It is read only through the launch's own arguments. Their parent may have been released, and a
/// driver need not keep it up to date while a sub-buffer is in use. Other bytes read as zeros.
pub struct HeldContents {
    courier: Arc<Courier>,
    openings: Vec<Opening>,
}

impl HeldContents {
    pub fn new<'a>(
        courier: Arc<Courier>,
        objects: impl Iterator<Item = &'a Memory>,
    ) -> HeldContents {
        let opening = |memory: &Memory| Opening {
            bytes: memory.bytes.clone(),
            access: memory.access,
            pixels: memory
                .image
                .filter(|_| memory.access.is_image)
                .map(|image| (image, memory.pixel_size)),
        };
        let openings = objects.map(opening).collect();
        HeldContents { courier, openings }
    }

    /// Fills the beginning of `into`, and gives its length.
    fn read_some(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        let wanted = into.len().min(WINDOW_BYTES) as u64;
        let Some(opening) = self.openings.iter().find(|it| it.bytes.contains(&offset)) else {
            let distances = self
                .openings
                .iter()
                .filter_map(|it| it.bytes.start.checked_sub(offset));
            let length = distances
                .filter(|distance| *distance > 0)
                .fold(wanted, u64::min) as usize;
            into[..length].fill(0);
            return Ok(length);
        };
        let wanted = wanted.min(opening.bytes.end - offset);
        let offset = offset - opening.bytes.start;
        let (position, fetched) = match opening.pixels {
            Some((image, pixel_size)) => pixels_at(&image, pixel_size, offset..offset + wanted),
            None => (Position::Bytes { offset }, offset..offset + wanted),
        };
        let piece = Piece {
            handle: opening.access.handle,
            is_staged: !opening.access.may_host_read,
            length: fetched.end - fetched.start,
            position,
        };
        let mut bytes = vec![0; piece.length as usize];
        self.courier.fetch(piece, &mut bytes)?;
        let useful = &bytes[(offset - fetched.start) as usize..];
        let length = useful.len().min(wanted as usize);
        into[..length].copy_from_slice(&useful[..length]);
        Ok(length)
    }
}

impl Contents for HeldContents {
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let mut done = 0;
        while done < into.len() {
            done += self.read_some(offset + done as u64, &mut into[done..])?;
        }
        Ok(())
    }
}

/// The rectangle that has the first of these bytes of a packed image, and as many of the others as
/// one order can fetch with it. It is whole rows of one slice, or a part of one row. Also gives
/// the bytes that it has.
fn pixels_at(image: &Image, pixel_size: u64, wanted: Range<u64>) -> (Position, Range<u64>) {
    let first = wanted.start / pixel_size;
    let count = (wanted.end.div_ceil(pixel_size) - first)
        .min(WINDOW_BYTES as u64 / pixel_size)
        .max(1);
    let (x, row) = (first % image.width, first / image.width);
    let (y, slice) = (row % image.height, row / image.height);
    let (width, height) = match count / image.width {
        rows @ 1.. if x == 0 => (image.width, rows.min(image.height - y)),
        _ => (count.min(image.width - x), 1),
    };
    let origin = match image.kind {
        ImageKind::OneDArray => [x, slice, 0],
        _ => [x, y, slice],
    };
    let region = [width, height, 1];
    let bytes = first * pixel_size..(first + width * height) * pixel_size;
    (Position::Pixels { origin, region }, bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::launch::View;

    fn rectangle(
        kind: ImageKind,
        height: u64,
        wanted: Range<u64>,
    ) -> ([u64; 3], [u64; 3], Range<u64>) {
        let image = Image {
            view: View {
                storage: 0,
                origin: 0,
                size: 0,
            },
            kind,
            channel_order: 0,
            channel_type: 0,
            width: 10,
            height,
            depth: 1,
            layers: 5,
            row_pitch: 40,
            slice_pitch: 40 * height,
        };
        match pixels_at(&image, 4, wanted) {
            (Position::Pixels { origin, region }, bytes) => (origin, region, bytes),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn bytes_of_an_image_are_fetched_as_whole_pixels_of_one_slice() {
        let array = |wanted| rectangle(ImageKind::TwoDArray, 3, wanted);
        assert_eq!(array(5..6), ([1, 0, 0], [1, 1, 1], 4..8));
        assert_eq!(array(50..500), ([2, 1, 0], [8, 1, 1], 48..80));
        assert_eq!(array(160..500), ([0, 1, 1], [10, 2, 1], 160..240));
        let rows = rectangle(ImageKind::OneDArray, 1, 80..200);
        assert_eq!(rows, ([0, 2, 0], [10, 1, 1], 80..120));
    }
}
