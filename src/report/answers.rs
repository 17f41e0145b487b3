use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PciAddress, Value};
use crate::opencl::gate::Subject;
use crate::opencl::{Version, names};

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
    pub unanswered: BTreeMap<String, String>,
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
    Unanswered(String),
}

impl Answer {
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
    pub fn call(self) -> &'static str {
        match self {
            Step::Value => "clGetDeviceInfo",
            Step::CreateContext => "clCreateContext",
            Step::CreateProgram => "clCreateProgramWithSource",
            Step::BuildProgram => "clBuildProgram",
            Step::CreateKernel => "clCreateKernel",
            Step::KernelInfo => "clGetKernelWorkGroupInfo",
        }
    }
}

impl Answers {
    pub fn set(&mut self, query: &str, value: impl Into<Value>) {
        self.properties.insert(query.to_owned(), value.into());
    }

    /// Replaces whatever was known of the query.
    pub fn record(&mut self, query: &str, answer: Answer) {
        self.forget(query);
        let key = || query.to_owned();
        match answer {
            Answer::Value {
                value,
                wrong_size,
                malformed,
            } => {
                self.properties.insert(key(), value);
                self.wrong_sizes
                    .extend(wrong_size.map(|size| (key(), size)));
                self.malformed.extend(malformed.map(|fault| (key(), fault)));
            }
            Answer::Error { code, step } => {
                self.errors.insert(key(), code);
                self.error_steps.extend(step.map(|step| (key(), step)));
            }
            Answer::Unanswered(reason) => {
                self.unanswered.insert(key(), reason);
            }
        }
    }

    pub fn forget(&mut self, query: &str) {
        self.properties.remove(query);
        self.errors.remove(query);
        self.error_steps.remove(query);
        self.unanswered.remove(query);
        self.wrong_sizes.remove(query);
        self.malformed.remove(query);
        self.rounded.remove(query);
    }

    pub fn mentions(&self, query: &str) -> bool {
        self.properties.contains_key(query)
            || self.errors.contains_key(query)
            || self.unanswered.contains_key(query)
    }

    pub fn get(&self, query: &str) -> Option<&Value> {
        self.properties.get(query)
    }

    pub fn number(&self, query: &str) -> Option<u64> {
        self.get(query)?.number()
    }

    pub fn flag(&self, query: &str) -> Option<bool> {
        self.number(query).map(|number| number != 0)
    }

    /// Without the spaces that drivers leave around it.
    pub fn text(&self, query: &str) -> Option<&str> {
        self.verbatim(query).map(str::trim)
    }

    pub fn verbatim(&self, query: &str) -> Option<&str> {
        match self.get(query)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn numbers(&self, query: &str) -> Option<&[u64]> {
        match self.get(query)? {
            Value::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    pub fn version(&self) -> Option<Version> {
        Version::parse(
            self.text("CL_DEVICE_VERSION")
                .or(self.text("CL_PLATFORM_VERSION"))?,
        )
    }

    pub fn extensions(&self) -> Option<std::str::SplitWhitespace<'_>> {
        self.text("CL_DEVICE_EXTENSIONS")
            .or(self.text("CL_PLATFORM_EXTENSIONS"))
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

    pub fn has_fp64(&self) -> Option<bool> {
        self.has_precision(
            self.fp64_extension().is_some(),
            "CL_DEVICE_DOUBLE_FP_CONFIG",
        )
    }

    pub fn has_fp16(&self) -> Option<bool> {
        self.has_precision(
            self.has_extension("cl_khr_fp16"),
            "CL_DEVICE_HALF_FP_CONFIG",
        )
    }

    fn has_precision(&self, advertised: bool, config: &str) -> Option<bool> {
        if advertised {
            Some(true)
        } else {
            self.flag(config).or(self.extensions().map(|_| false))
        }
    }

    /// Oclgrind sets every type bit, and is no GPU.
    pub fn is_gpu(&self) -> bool {
        self.number("CL_DEVICE_TYPE")
            .is_some_and(|kind| kind & (names::GPU | names::CPU) == names::GPU)
    }

    pub fn is_embedded(&self) -> bool {
        self.text("CL_DEVICE_PROFILE") == Some("EMBEDDED_PROFILE")
    }

    pub fn pci_address(&self) -> Option<PciAddress> {
        let written = |query| PciAddress::parse(self.text(query)?);
        written("CL_DEVICE_PCI_BUS_INFO_KHR")
            .or_else(|| written("CL_DEVICE_TOPOLOGY_AMD"))
            .or_else(|| self.nvidia_address())
    }

    pub fn nvidia_address(&self) -> Option<PciAddress> {
        let slot = self.number("CL_DEVICE_PCI_SLOT_ID_NV")?;
        Some(PciAddress {
            domain: self.number("CL_DEVICE_PCI_DOMAIN_ID_NV").unwrap_or(0),
            bus: self.number("CL_DEVICE_PCI_BUS_ID_NV")? & 0xff,
            device: (slot >> 3) & 0xff,
            function: slot & 7,
        })
    }
}

impl Subject for Answers {
    fn version(&self) -> Option<Version> {
        self.version()
    }

    fn has_extension(&self, name: &str) -> bool {
        self.has_extension(name)
    }

    fn number(&self, query: &str) -> Option<u64> {
        self.number(query)
    }
}
