//! Follows which bytes the commands other than launches set.
//!
//! A command counts from the time it is enqueued. Wherever that leaves a doubt, the bytes count as
//! set, so that no kernel is blamed for reading them.

use std::ops::Range;
use std::rc::Rc;

use super::Ledger;
use super::memory::{Allocation, Memory};
use super::object::Details;
use crate::calls::Function::*;
use crate::calls::constants::CL_MAP_READ;
use crate::calls::parameters::*;
use crate::kernel::launch::ByteRanges;
use crate::program::layer::RecordedCall;

/// A block with more rows is taken to reach all that lies between its first and its last.
const MAX_ROWS: u64 = 1 << 16;

/// Rows of equal length in an allocation, which make up one or more slices.
struct Block {
    allocation: Rc<Allocation>,
    /// From the start of the first row to the end of the last.
    span: Range<u64>,
    /// The bytes in a row, the rows in a slice, and the slices.
    extent: [u64; 3],
    /// In bytes, from one row to the next and from one slice to the next.
    pitches: [u64; 2],
}

impl Block {
    /// `origin` counts bytes, rows and slices. A pitch of 0 leaves no gaps. `None` if the block is
    /// empty, or ends outside the object.
    fn new(
        memory: &Memory,
        origin: [u64; 3],
        extent: [u64; 3],
        pitches: [u64; 2],
    ) -> Option<Block> {
        let or_tight = |pitch, tight| if pitch == 0 { tight } else { Some(pitch) };
        let row_pitch = or_tight(pitches[0], Some(extent[0]))?;
        let slice_pitch = or_tight(pitches[1], row_pitch.checked_mul(extent[1]))?;
        let advance = |from: u64, [bytes, rows, slices]: [u64; 3]| {
            let lower = rows.checked_mul(row_pitch)?.checked_add(bytes)?;
            slices
                .checked_mul(slice_pitch)?
                .checked_add(lower)?
                .checked_add(from)
        };
        let start = advance(memory.bytes.start, origin)?;
        let end = advance(
            start,
            [
                extent[0],
                extent[1].checked_sub(1)?,
                extent[2].checked_sub(1)?,
            ],
        )?;
        (start < end && end <= memory.bytes.end).then(|| Block {
            allocation: memory.allocation.clone(),
            span: start..end,
            extent,
            pitches: [row_pitch, slice_pitch],
        })
    }

    fn row_count(&self) -> u64 {
        self.extent[1].saturating_mul(self.extent[2])
    }

    fn rows(&self) -> impl Iterator<Item = Range<u64>> {
        (0..self.row_count()).map(|number| {
            let (row, slice) = (number % self.extent[1], number / self.extent[1]);
            let start = self.span.start + row * self.pitches[0] + slice * self.pitches[1];
            start..start + self.extent[0]
        })
    }

    fn ranges(&self) -> Vec<Range<u64>> {
        let bytes = self.extent[0].saturating_mul(self.row_count());
        let has_gaps = bytes < self.span.end - self.span.start;
        if has_gaps && self.row_count() <= MAX_ROWS && !self.allocation.is_all_set(&self.span) {
            self.rows().collect()
        } else {
            vec![self.span.clone()]
        }
    }

    fn mark_set(&self) {
        for bytes in self.ranges() {
            self.allocation.mark_set(bytes);
        }
    }

    /// What a copy from `source` to this block would fill with unset bytes.
    fn unset_by_copy(&self, source: &Block) -> Vec<Range<u64>> {
        if self.extent != source.extent
            || self.row_count() > MAX_ROWS
            || source.allocation.is_all_set(&source.span)
        {
            return Vec::new();
        }
        let mut unset = Vec::new();
        for (from, to) in source.rows().zip(self.rows()) {
            let moved = |offset: u64| offset - from.start + to.start;
            let gaps = source.allocation.unset_among(&from).into_iter();
            unset.extend(gaps.map(|gap| moved(gap.start)..moved(gap.end)));
        }
        unset
    }
}

impl Ledger {
    /// Takes in a call that has succeeded. `are_launches_known` says that none is still to be told
    /// what it writes.
    pub fn note_writes(&mut self, call: &RecordedCall, are_launches_known: bool) {
        if call.function() == clEnqueueNativeKernel {
            return self.note_native_kernel(call);
        }
        let Some(target) = self.target(call) else {
            return;
        };
        // Behind a user event, a command may run after one that is enqueued later.
        let is_order_known = are_launches_known && !self.has_unset_user_event();
        let source = self.source(call).filter(|_| is_order_known);
        let unset = source.map_or(Vec::new(), |source| target.unset_by_copy(&source));
        target.mark_set();
        for bytes in unset {
            target.allocation.mark_unset(bytes);
        }
        if call.argument(MAP_FLAGS).is_some() {
            target.allocation.expose();
        }
    }

    /// Adds the bytes of an allocation that a call may have written which has not yet returned.
    pub fn add_writes_underway(
        &self,
        call: &RecordedCall,
        allocation: &Rc<Allocation>,
        set: &mut ByteRanges,
    ) {
        if let Some(target) = self.target(call)
            && Rc::ptr_eq(&target.allocation, allocation)
        {
            set.extend(target.ranges());
        }
    }

    fn note_native_kernel(&self, call: &RecordedCall) {
        let listed = call.numbers_behind(MEM_LIST);
        let is_cut = call.argument(NUM_MEM_OBJECTS) > Some(listed.len() as u64);
        for ((_, handle), object) in &self.live {
            if let Details::Memory {
                layout: Some(memory),
                ..
            } = &object.details
                && (is_cut || listed.contains(handle))
            {
                memory.mark_all_set();
            }
        }
    }

    /// The bytes that a call writes, or lets the program write.
    fn target(&self, call: &RecordedCall) -> Option<Block> {
        let place = Places { ledger: self, call };
        match call.function() {
            _ if !call.signature.is_enqueue() || call.argument(MAP_FLAGS) == Some(CL_MAP_READ) => {
                None
            }
            clEnqueueWriteBuffer | clEnqueueFillBuffer | clEnqueueMapBuffer => {
                place.run(BUFFER, OFFSET)
            }
            clEnqueueCopyBuffer => place.run(DST_BUFFER, DST_OFFSET),
            clEnqueueWriteBufferRect => place.rectangle(
                BUFFER,
                BUFFER_ORIGIN,
                [BUFFER_ROW_PITCH, BUFFER_SLICE_PITCH],
            ),
            clEnqueueCopyBufferRect => {
                place.rectangle(DST_BUFFER, DST_ORIGIN, [DST_ROW_PITCH, DST_SLICE_PITCH])
            }
            clEnqueueWriteImage | clEnqueueFillImage | clEnqueueMapImage => {
                place.pixels(IMAGE, ORIGIN)
            }
            clEnqueueCopyImage | clEnqueueCopyBufferToImage => place.pixels(DST_IMAGE, DST_ORIGIN),
            clEnqueueCopyImageToBuffer => place
                .packed(DST_BUFFER, DST_OFFSET, SRC_IMAGE)
                .or_else(|| place.whole(DST_BUFFER)),
            _ => None,
        }
    }

    /// The bytes that a call copies.
    fn source(&self, call: &RecordedCall) -> Option<Block> {
        let place = Places { ledger: self, call };
        match call.function() {
            clEnqueueCopyBuffer => place.run(SRC_BUFFER, SRC_OFFSET),
            clEnqueueCopyBufferRect => {
                place.rectangle(SRC_BUFFER, SRC_ORIGIN, [SRC_ROW_PITCH, SRC_SLICE_PITCH])
            }
            clEnqueueCopyImage | clEnqueueCopyImageToBuffer => place.pixels(SRC_IMAGE, SRC_ORIGIN),
            clEnqueueCopyBufferToImage => place.packed(SRC_BUFFER, SRC_OFFSET, DST_IMAGE),
            _ => None,
        }
    }
}

/// The ways in which a call's parameters name a block.
struct Places<'a> {
    ledger: &'a Ledger,
    call: &'a RecordedCall,
}

const TIGHT: [u64; 2] = [0, 0];

impl Places<'_> {
    fn memory(&self, name: ParameterName) -> Option<&Memory> {
        self.ledger
            .memory(self.call.argument(name)?)
            .map(Rc::as_ref)
    }

    fn triple(&self, name: ParameterName) -> Option<[u64; 3]> {
        self.call.numbers_behind(name).try_into().ok()
    }

    /// The same, with the first number turned from pixels of this image into bytes.
    fn in_bytes(&self, name: ParameterName, image: ParameterName) -> Option<[u64; 3]> {
        let [x, y, z] = self.triple(name)?;
        Some([x.checked_mul(self.memory(image)?.pixel_size)?, y, z])
    }

    fn whole(&self, buffer: ParameterName) -> Option<Block> {
        let memory = self.memory(buffer)?;
        let size = memory.bytes.end - memory.bytes.start;
        Block::new(memory, [0; 3], [size, 1, 1], TIGHT)
    }

    fn run(&self, buffer: ParameterName, offset: ParameterName) -> Option<Block> {
        let (offset, size) = (self.call.argument(offset)?, self.call.argument(SIZE)?);
        Block::new(self.memory(buffer)?, [offset, 0, 0], [size, 1, 1], TIGHT)
    }

    fn rectangle(
        &self,
        buffer: ParameterName,
        origin: ParameterName,
        [row, slice]: [ParameterName; 2],
    ) -> Option<Block> {
        let pitches = [self.call.argument(row)?, self.call.argument(slice)?];
        Block::new(
            self.memory(buffer)?,
            self.triple(origin)?,
            self.triple(REGION)?,
            pitches,
        )
    }

    /// The layers of an array of one dimension come as rows, and lie as far apart as rows would.
    fn pixels(&self, image: ParameterName, origin: ParameterName) -> Option<Block> {
        let memory = self.memory(image)?;
        let pitches = memory.image.map(|it| [it.row_pitch, it.slice_pitch])?;
        let (origin, extent) = (self.in_bytes(origin, image)?, self.in_bytes(REGION, image)?);
        Block::new(memory, origin, extent, pitches)
    }

    /// The pixels of a copy between an image and a buffer, as they lie in the buffer.
    fn packed(
        &self,
        buffer: ParameterName,
        offset: ParameterName,
        image: ParameterName,
    ) -> Option<Block> {
        let origin = [self.call.argument(offset)?, 0, 0];
        Block::new(
            self.memory(buffer)?,
            origin,
            self.in_bytes(REGION, image)?,
            TIGHT,
        )
    }
}
