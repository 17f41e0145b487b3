//! The functions that combine values: atomics with what memory holds, and work-group functions with
//! those of other work-items.

/// The operation that ends a name such as `atomic_fetch_add` or `work_group_reduce_min`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Combination {
    Add,
    Subtract,
    Multiply,
    Min,
    Max,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
}

/// What an atomic function does to its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicOperation {
    Load,
    /// Writes it, and may return what it held.
    Update(AtomicUpdate),
    /// Also writes the value that its second argument points to.
    CompareExchange,
}

/// What an atomic function writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicUpdate {
    /// Its operand, as a plain store does.
    Initialise,
    /// Its operand.
    Exchange,
    /// Its second operand, if the object holds the first.
    ExchangeIfEqual,
    Combine(Combination),
    /// The combination with 1.
    Count(Combination),
    SetFlag,
    ClearFlag,
    /// A vendor's extension.
    Unknown,
}

/// What a work-group function makes of the values of all work-items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collective {
    /// Gives all the value of the one whose local id follows.
    Broadcast,
    Reduce(Combination),
    InclusiveScan(Combination),
    ExclusiveScan(Combination),
}

impl Combination {
    fn named(name: &str) -> Option<Combination> {
        Some(match name {
            "add" => Combination::Add,
            "sub" => Combination::Subtract,
            "mul" => Combination::Multiply,
            "min" => Combination::Min,
            "max" => Combination::Max,
            "and" => Combination::And,
            "or" => Combination::Or,
            "xor" => Combination::Xor,
            "logical_and" => Combination::LogicalAnd,
            "logical_or" => Combination::LogicalOr,
            "logical_xor" => Combination::LogicalXor,
            _ => return None,
        })
    }
}

impl AtomicOperation {
    /// `name` begins with `atomic_` or `atom_`.
    pub(super) fn named(name: &str) -> AtomicOperation {
        let operation = name.split_once('_').map_or("", |(_, rest)| rest);
        let update = match operation.trim_end_matches("_explicit") {
            "load" => return AtomicOperation::Load,
            "compare_exchange_strong" | "compare_exchange_weak" => {
                return AtomicOperation::CompareExchange;
            }
            "init" => AtomicUpdate::Initialise,
            "store" | "exchange" | "xchg" => AtomicUpdate::Exchange,
            "cmpxchg" => AtomicUpdate::ExchangeIfEqual,
            "inc" => AtomicUpdate::Count(Combination::Add),
            "dec" => AtomicUpdate::Count(Combination::Subtract),
            "flag_test_and_set" => AtomicUpdate::SetFlag,
            "flag_clear" => AtomicUpdate::ClearFlag,
            other => Combination::named(other.trim_start_matches("fetch_"))
                .map_or(AtomicUpdate::Unknown, AtomicUpdate::Combine),
        };
        AtomicOperation::Update(update)
    }
}

impl Collective {
    pub(super) fn named(name: &str) -> Option<Collective> {
        let function = name.strip_prefix("work_group_")?;
        let after = |family| Combination::named(function.strip_prefix(family)?);
        match function {
            "broadcast" => Some(Collective::Broadcast),
            "all" => Some(Collective::Reduce(Combination::LogicalAnd)),
            "any" => Some(Collective::Reduce(Combination::LogicalOr)),
            _ => (after("reduce_").map(Collective::Reduce))
                .or(after("scan_inclusive_").map(Collective::InclusiveScan))
                .or(after("scan_exclusive_").map(Collective::ExclusiveScan)),
        }
    }

    /// Whether each work-item gets a result of its own.
    pub fn is_scan(self) -> bool {
        matches!(
            self,
            Collective::InclusiveScan(_) | Collective::ExclusiveScan(_)
        )
    }
}
