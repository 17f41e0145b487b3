//! Answers that are being completed. Nothing that is offered to them replaces what they have.

use std::ops::Deref;

use crate::opencl::gate::Capabilities;
use crate::opencl::minimums::minimum;
use crate::opencl::queries::{CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CL_DEVICE_QUEUE_PROPERTIES};
use crate::opencl::{AnyQuery, Key, Query, Version};
use crate::report::{Answers, Value};

/// The answers of a platform or a device.
pub struct Draft<'a> {
    answers: &'a mut Answers,
    /// `None` where the answers are themselves a platform's.
    platform: Option<&'a Answers>,
    /// It is assumed where the query for it failed, or gave nonsense.
    pub version: Version,
}

/// Whether a program that asked would get neither a reported value nor a reported error.
pub fn lacks(answers: &Answers, query: impl AnyQuery) -> bool {
    // No driver could give such a value, as a `null` in a snapshot that was edited.
    let is_unusable = |value| matches!(value, &Value::Other(_));
    answers.get(query).is_none_or(is_unusable) && answers.error(query).is_none()
}

/// Stores the value if the query lacks one, whether or not its gate is open.
pub fn supply(answers: &mut Answers, query: impl AnyQuery, value: impl Into<Value>) {
    if lacks(answers, query) {
        answers.set_value(query, value);
    }
}

impl<'a> Draft<'a> {
    pub fn of_platform(answers: &'a mut Answers, version: Version) -> Draft<'a> {
        Draft {
            answers,
            platform: None,
            version,
        }
    }

    pub fn of_device(answers: &'a mut Answers, platform: &'a Answers, version: Version) -> Self {
        Draft {
            answers,
            platform: Some(platform),
            version,
        }
    }

    /// Whether the version, the extensions and the abilities so far promise the query.
    pub fn promises(&self, query: &Query) -> bool {
        query.gate.is_open(self, self.platform.unwrap_or(self))
    }

    /// Stores the value if the query is promised and lacks one.
    pub fn offer<T: Into<Value>>(&mut self, query: Key<T>, value: T) {
        self.offer_value(query.query(), value);
    }

    /// The same for a value of any type.
    pub fn offer_value(&mut self, query: &Query, value: impl Into<Value>) {
        if self.lacks_by_any_name(query) && self.promises(query) {
            self.answers.set_value(query, value);
        }
    }

    /// Offers a limit, raised to the specification's minimum.
    pub fn offer_limit(&mut self, query: Key<u64>, usual: u64) {
        self.offer(query, usual.max(self.minimum(query)));
    }

    /// Stores the value if the query lacks one, for queries that programs ask unpromised.
    pub fn supply<T: Into<Value>>(&mut self, query: Key<T>, value: T) {
        supply(self.answers, query, value);
    }

    /// The specification's minimum, or 0 where it has none.
    pub fn minimum(&self, query: impl AnyQuery) -> u64 {
        minimum(query, self.version, self.is_embedded()).unwrap_or(0)
    }

    /// Whether it is of OpenCL 2.x, which demands much that 3.0 made optional again.
    pub fn is_of_version_2(&self) -> bool {
        self.version.0 == 2
    }

    /// The queue's properties have two names for one number.
    fn lacks_by_any_name(&self, query: &Query) -> bool {
        if query.value == CL_DEVICE_QUEUE_PROPERTIES.value {
            lacks(self, CL_DEVICE_QUEUE_PROPERTIES)
                && lacks(self, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)
        } else {
            lacks(self, query)
        }
    }
}

impl Deref for Draft<'_> {
    type Target = Answers;

    fn deref(&self) -> &Answers {
        self.answers
    }
}

impl Capabilities for Draft<'_> {
    fn version(&self) -> Option<Version> {
        Some(self.version)
    }

    fn has_extension(&self, name: &str) -> bool {
        self.answers.has_extension(name)
    }

    /// An ability whose query failed may well be there.
    fn bits(&self, query: &Query) -> Option<u64> {
        self.number(query).or(self.error(query).map(|_| u64::MAX))
    }
}
