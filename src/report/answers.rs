//! The answers of one platform, device or loader to the queries that it was asked.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NameVersion, PciAddress, Unanswered, Value};
use crate::calls::Function;
use crate::opencl::gate::Capabilities;
use crate::opencl::queries::*;
use crate::opencl::{AnsweredBy, AnyQuery, Key, Query, Version, names};

/// What is known of one platform, device or loader, by Khronos query name.
/// A query that the source does not mention is in none of the maps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Answers {
    pub properties: BTreeMap<String, Value>,
    /// The code with which a query failed.
    pub errors: BTreeMap<String, i32>,
    /// Where a query failed, if not at its first call.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub error_steps: BTreeMap<String, Step>,
    /// Why a query has neither a value nor a code, such as a crash.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub unanswered: BTreeMap<String, Unanswered>,
    /// The bytes that the driver returned, where the declared type has another size.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub wrong_sizes: BTreeMap<String, u64>,
    /// What was wrong with a text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub malformed: BTreeMap<String, String>,
    /// Figures that the reporting tool rounded: the real value is less than this far away.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rounded: BTreeMap<String, u64>,
}

/// Where a query failed. All but the first are steps of building the test kernel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// The size was given and the value refused.
    Value,
    CreateContext,
    CreateProgram,
    BuildProgram,
    CreateKernel,
    KernelInfo,
}

/// The outcome of one query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Value {
        value: Value,
        wrong_size: Option<u64>,
        malformed: Option<String>,
    },
    Error {
        code: i32,
        step: Option<Step>,
    },
    Unanswered(Unanswered),
}

impl Answer {
    /// A value with nothing wrong about it.
    pub fn of(value: impl Into<Value>) -> Answer {
        Answer::Value {
            value: value.into(),
            wrong_size: None,
            malformed: None,
        }
    }
}

impl Step {
    /// The OpenCL call behind a step of the test kernel.
    pub fn function(self) -> Function {
        match self {
            Step::Value => Function::clGetDeviceInfo,
            Step::CreateContext => Function::clCreateContext,
            Step::CreateProgram => Function::clCreateProgramWithSource,
            Step::BuildProgram => Function::clBuildProgram,
            Step::CreateKernel => Function::clCreateKernel,
            Step::KernelInfo => Function::clGetKernelWorkGroupInfo,
        }
    }
}

impl Answers {
    /// Stores a value of the query's own type.
    pub fn set<T: Into<Value>>(&mut self, query: Key<T>, value: impl Into<T>) {
        self.set_value(query, value.into());
    }

    /// The same for a value that the source may lack.
    pub fn set_known<T: Into<Value>>(&mut self, query: Key<T>, value: Option<impl Into<T>>) {
        if let Some(value) = value {
            self.set(query, value);
        }
    }

    /// Stores a value of any type, for a query that comes from a table.
    pub fn set_value(&mut self, query: impl AnyQuery, value: impl Into<Value>) {
        let name = query.query_name().to_owned();
        self.properties.insert(name, value.into());
    }

    /// Replaces whatever was known of the query.
    pub fn record(&mut self, query: impl AnyQuery, answer: Answer) {
        self.forget(query);
        let name = query.query_name().to_owned();
        match answer {
            Answer::Value {
                value,
                wrong_size,
                malformed,
            } => {
                if let Some(size) = wrong_size {
                    self.wrong_sizes.insert(name.clone(), size);
                }
                if let Some(fault) = malformed {
                    self.malformed.insert(name.clone(), fault);
                }
                self.properties.insert(name, value);
            }
            Answer::Error { code, step } => {
                if let Some(step) = step {
                    self.error_steps.insert(name.clone(), step);
                }
                self.errors.insert(name, code);
            }
            Answer::Unanswered(reason) => {
                self.unanswered.insert(name, reason);
            }
        }
    }

    /// Makes it as if the source had never mentioned the query.
    pub fn forget(&mut self, query: impl AnyQuery) {
        let name = query.query_name();
        self.properties.remove(name);
        self.errors.remove(name);
        self.error_steps.remove(name);
        self.unanswered.remove(name);
        self.wrong_sizes.remove(name);
        self.malformed.remove(name);
        self.rounded.remove(name);
    }

    /// Whether the source says anything of the query, be it only that it failed.
    pub fn mentions(&self, query: impl AnyQuery) -> bool {
        let name = query.query_name();
        self.properties.contains_key(name)
            || self.errors.contains_key(name)
            || self.unanswered.contains_key(name)
    }

    pub fn get(&self, query: impl AnyQuery) -> Option<&Value> {
        self.properties.get(query.query_name())
    }

    /// The code with which the query failed.
    pub fn error(&self, query: impl AnyQuery) -> Option<i32> {
        self.errors.get(query.query_name()).copied()
    }

    /// Where the query failed, if not at its first call.
    pub fn error_step(&self, query: impl AnyQuery) -> Option<Step> {
        self.error_steps.get(query.query_name()).copied()
    }

    /// How far the real value may be from the figure, where the reporting tool rounded it.
    pub fn rounding(&self, query: impl AnyQuery) -> Option<u64> {
        self.rounded.get(query.query_name()).copied()
    }

    pub fn number(&self, query: impl AnsweredBy<u64>) -> Option<u64> {
        self.get(query)?.number()
    }

    pub fn flag(&self, query: impl AnsweredBy<bool>) -> Option<bool> {
        Some(self.get(query)?.number()? != 0)
    }

    /// The text, without the spaces that drivers leave around it.
    pub fn text(&self, query: impl AnsweredBy<String>) -> Option<&str> {
        self.verbatim(query).map(str::trim)
    }

    /// The text exactly as the driver gave it.
    pub fn verbatim(&self, query: impl AnsweredBy<String>) -> Option<&str> {
        match self.get(query)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn numbers(&self, query: impl AnsweredBy<Vec<u64>>) -> Option<&[u64]> {
        match self.get(query)? {
            Value::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// The answer to a query that gives names with their versions.
    pub fn name_versions(&self, query: impl AnyQuery) -> Option<&[NameVersion]> {
        match self.get(query)? {
            Value::NameVersions(items) => Some(items),
            other => (*other == Value::EMPTY_LIST).then_some(&[]),
        }
    }

    /// The OpenCL version of the device or the platform.
    pub fn version(&self) -> Option<Version> {
        Version::parse(
            self.text(CL_DEVICE_VERSION)
                .or(self.text(CL_PLATFORM_VERSION))?,
        )
    }

    /// The extensions of the device or the platform, if the source gives them.
    pub fn extensions(&self) -> Option<std::str::SplitWhitespace<'_>> {
        self.text(CL_DEVICE_EXTENSIONS)
            .or(self.text(CL_PLATFORM_EXTENSIONS))
            .map(str::split_whitespace)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions()
            .is_some_and(|mut extensions| extensions.any(|extension| extension == name))
    }

    /// The extension that gives the device doubles.
    pub fn fp64_extension(&self) -> Option<&'static str> {
        ["cl_khr_fp64", "cl_amd_fp64", "cl_APPLE_fp64_basic_ops"]
            .into_iter()
            .find(|name| self.has_extension(name))
    }

    /// Whether the device has doubles. Unknown where the source does not say.
    pub fn has_fp64(&self) -> Option<bool> {
        self.has_precision(self.fp64_extension().is_some(), CL_DEVICE_DOUBLE_FP_CONFIG)
    }

    pub fn has_fp16(&self) -> Option<bool> {
        self.has_precision(self.has_extension("cl_khr_fp16"), CL_DEVICE_HALF_FP_CONFIG)
    }

    /// Unknown where the source has neither the configuration nor the extensions.
    fn has_precision(&self, is_advertised: bool, configuration: Key<u64>) -> Option<bool> {
        if is_advertised {
            return Some(true);
        }
        match self.number(configuration) {
            Some(bits) => Some(bits != 0),
            None if self.extensions().is_some() => Some(false),
            None => None,
        }
    }

    /// Whether the device calls itself a CPU. Unknown where the source does not give its type.
    pub fn is_cpu(&self) -> Option<bool> {
        Some(self.number(CL_DEVICE_TYPE)? & names::CPU != 0)
    }

    /// A device that also calls itself a CPU is none: Oclgrind sets every bit of the type.
    pub fn is_gpu(&self) -> bool {
        self.number(CL_DEVICE_TYPE)
            .is_some_and(|kind| kind & (names::GPU | names::CPU) == names::GPU)
    }

    /// `cpu`, `gpu`, `accelerator` or `custom`. A device that sets several bits is the first.
    pub fn type_name(&self) -> Option<&'static str> {
        let bits = self.number(CL_DEVICE_TYPE)?;
        let (name, _) = names::KINDS_BY_NAME
            .iter()
            .find(|(_, bit)| bits & bit != 0)?;
        Some(name)
    }

    /// Whether the device has the embedded profile, with its lower minimums.
    pub fn is_embedded(&self) -> bool {
        self.text(CL_DEVICE_PROFILE) == Some("EMBEDDED_PROFILE")
    }

    /// By whichever vendor's query gives it.
    pub fn pci_address(&self) -> Option<PciAddress> {
        let written = |query| PciAddress::parse(self.text(query)?);
        written(CL_DEVICE_PCI_BUS_INFO_KHR)
            .or_else(|| written(CL_DEVICE_TOPOLOGY_AMD))
            .or_else(|| self.nvidia_address())
    }

    /// NVIDIA gives the address in three queries, with the device and the function in one.
    pub fn nvidia_address(&self) -> Option<PciAddress> {
        let slot = self.number(CL_DEVICE_PCI_SLOT_ID_NV)?;
        Some(PciAddress {
            domain: self.number(CL_DEVICE_PCI_DOMAIN_ID_NV).unwrap_or(0),
            bus: self.number(CL_DEVICE_PCI_BUS_ID_NV)? & 0xff,
            device: (slot >> 3) & 0xff,
            function: slot & 7,
        })
    }
}

impl Capabilities for Answers {
    fn version(&self) -> Option<Version> {
        self.version()
    }

    fn has_extension(&self, name: &str) -> bool {
        self.has_extension(name)
    }

    fn bits(&self, query: &Query) -> Option<u64> {
        self.number(query)
    }
}
