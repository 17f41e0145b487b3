//! A private variable of all the work-items of a group.
//!
//! It is held as rows of four bytes, each with a word for every lane. So an access at an offset that
//! all lanes share moves one row, and a value that they share is held once.

mod row;

use row::{Fragment, ROW_BYTES, Row};

use super::access::{Batch, Shape};
use super::bytes::{Change, Scalar};
use super::ledger::Ledger;
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::register::{Column, Input, Register, Unset};

pub struct PrivateVariable {
    size: u64,
    /// Empty until it is first used.
    rows: Vec<Row>,
    /// The group whose values it holds.
    group: Option<u64>,
    /// Present while only these lanes have declared it or stored to it. They need not spare the
    /// others' words, so a group of which some have returned is as fast as a whole one.
    users: Option<Lanes>,
    /// Nothing has been stored since all of it became unset.
    is_blank: bool,
}

impl PrivateVariable {
    pub fn new(size: u64) -> PrivateVariable {
        PrivateVariable {
            size,
            rows: Vec::new(),
            group: None,
            users: None,
            is_blank: false,
        }
    }

    /// Comes before each use. No group has more than `max_lanes`.
    #[inline(always)]
    pub fn enter(&mut self, group: u64, max_lanes: usize, ledger: &Ledger) -> Result<(), Obstacle> {
        if self.group != Some(group) {
            self.allocate(max_lanes, ledger)?;
            self.unset_all();
            self.users = None;
            self.group = Some(group);
        }
        Ok(())
    }

    #[cold]
    fn allocate(&mut self, max_lanes: usize, ledger: &Ledger) -> Result<(), Obstacle> {
        if self.rows.is_empty() {
            let rows = self.size.div_ceil(ROW_BYTES as u64);
            let with_unset_bits = size_of::<Row>() + 2 * ROW_BYTES * max_lanes;
            ledger.claim(rows.saturating_mul(with_unset_bits as u64))?;
            self.rows = vec![Row::default(); rows as usize];
        }
        Ok(())
    }

    pub fn declare(&mut self, lanes: &Lanes) {
        if self.is_blank || self.are_alone(lanes) {
            self.unset_all();
            self.users = (!lanes.is_whole_group()).then(|| lanes.clone());
        } else {
            self.rows.iter_mut().for_each(|row| row.unset_lanes(lanes));
        }
    }

    fn unset_all(&mut self) {
        if !self.is_blank {
            self.rows.iter_mut().for_each(Row::unset_all);
            self.is_blank = true;
        }
    }

    /// Notes that the lanes use the variable, and says whether no others do.
    #[inline(always)]
    fn are_alone(&mut self, lanes: &Lanes) -> bool {
        match &self.users {
            Some(users) if users == lanes => return true,
            Some(users) if !includes(users, lanes) => self.users = None,
            _ => {}
        }
        lanes.is_whole_group()
    }

    #[inline]
    pub fn load(&self, batch: Batch, shape: Shape, into: &mut [Register]) {
        let width = shape.width();
        for (element, register) in into.iter_mut().enumerate() {
            let batch = batch.skip(element * width);
            match batch.shared_offset() {
                _ if !shape.touches(element) => register.write_same(0),
                Some(offset) => self.load_rows(batch, offset, width, register),
                None => self.load_each(batch, width, register),
            }
        }
    }

    #[inline(always)]
    fn load_rows(&self, batch: Batch, offset: u64, width: usize, into: &mut Register) {
        let (mut shared, mut may_be_unset) = (Some(0), false);
        for fragment in Fragment::all(offset, width) {
            let row = &self.rows[fragment.row];
            let both = shared.zip(row.words.same());
            shared = both.map(|(scalar, word)| scalar | fragment.extract(word));
            may_be_unset |= (row.unset.same()).is_none_or(|bits| fragment.extract(bits) != 0);
        }
        if let Some(scalar) = shared {
            into.write_same(scalar);
        } else {
            let scalars = into.write_each(batch.access.lanes.group_size());
            for fragment in Fragment::all(offset, width) {
                self.rows[fragment.row].words.load(fragment, scalars);
            }
        }
        if may_be_unset {
            self.load_unset(batch, width, into);
        }
    }

    fn load_each(&self, batch: Batch, width: usize, into: &mut Register) {
        let lanes = batch.access.lanes;
        let scalars = into.write_each(lanes.group_size());
        let mut unset_bits = 0;
        for lane in lanes.iter() {
            scalars[lane] = 0;
            for fragment in Fragment::all(batch.offset(lane), width) {
                let row = &self.rows[fragment.row];
                scalars[lane] |= fragment.extract(row.words.get(lane));
                unset_bits |= fragment.extract(row.unset.get(lane));
            }
        }
        if unset_bits != 0 {
            self.load_unset(batch, width, into);
        }
    }

    fn load_unset(&self, batch: Batch, width: usize, into: &mut Register) {
        let lanes = batch.access.lanes;
        for lane in lanes.iter() {
            into.mark_unset(lane, self.get(batch, lane, width).unset, lanes.group_size());
        }
    }

    #[inline]
    pub fn store(&mut self, batch: Batch, shape: Shape, values: &[Input]) {
        let (lanes, width) = (batch.access.lanes, shape.width());
        let are_alone = self.are_alone(lanes);
        self.is_blank = false;
        for element in shape.runs().flatten() {
            let (batch, value) = (batch.skip(element * width), values[element]);
            let Some(offset) = batch.shared_offset() else {
                for lane in lanes.iter() {
                    let (word, unset) = (value.get(lane), value.unset_at(lane));
                    self.set(batch, lane, width, Scalar { word, unset });
                }
                continue;
            };
            for fragment in Fragment::all(offset, width) {
                let row = &mut self.rows[fragment.row];
                row.words.store(fragment, value.column, lanes, are_alone);
                row.unset.store(fragment, Column::Same(0), lanes, are_alone);
                if let Some(unset) = value.unset {
                    for lane in lanes.iter() {
                        set_unset(row, fragment, lane, unset[lane], lanes.group_size());
                    }
                }
            }
        }
    }

    pub fn modify(&mut self, batch: Batch, change: Change) {
        let width = batch.access.size as usize;
        self.are_alone(batch.access.lanes);
        self.is_blank = false;
        for lane in batch.access.lanes.iter() {
            if let Some(new) = change(lane, self.get(batch, lane, width)) {
                self.set(batch, lane, width, new);
            }
        }
    }

    #[inline(always)]
    fn get(&self, batch: Batch, lane: usize, width: usize) -> Scalar {
        let mut scalar = Scalar::default();
        for fragment in Fragment::all(batch.offset(lane), width) {
            let row = &self.rows[fragment.row];
            scalar.word |= fragment.extract(row.words.get(lane));
            let bits = fragment.extract(row.unset.get(lane));
            if bits != 0 {
                scalar.unset.bits |= bits;
                scalar.unset.origin = batch.origin(row.origins.get(lane));
            }
        }
        scalar
    }

    #[inline(always)]
    fn set(&mut self, batch: Batch, lane: usize, width: usize, scalar: Scalar) {
        let group_size = batch.access.lanes.group_size();
        for fragment in Fragment::all(batch.offset(lane), width) {
            let row = &mut self.rows[fragment.row];
            let word = fragment.insert(row.words.get(lane), scalar.word);
            row.words.set(lane, word, group_size);
            set_unset(row, fragment, lane, scalar.unset, group_size);
        }
    }
}

#[inline(always)]
fn set_unset(row: &mut Row, fragment: Fragment, lane: usize, unset: Unset, group_size: usize) {
    let bits = fragment.insert(row.unset.get(lane), unset.bits);
    row.unset.set(lane, bits, group_size);
    if fragment.extract(bits) != 0 {
        row.origins.set(lane, unset.origin, group_size);
    }
}

fn includes(all: &Lanes, some: &Lanes) -> bool {
    let mut rest = all.iter();
    some.iter().all(|lane| rest.any(|member| member == lane))
}
