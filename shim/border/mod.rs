//! Turns the raw arguments of a call into typed values.
//!
//! An entry point makes an `Invocation`, and that is the one step that trusts the program: as a
//! driver does, it takes the arguments to be what the signature promises. Everything after it is
//! safe. A value reaches only the memory that its parameter's `Kind` describes, checks for null,
//! and only a callback can outlive the call. No safe function takes an address to follow.

pub mod callback;
pub mod images;
pub mod input;
pub mod kinds;
pub mod lists;
pub mod output;

use std::marker::PhantomData;

use crate::calls::parameters::ParameterName;
use crate::calls::{Call, Function, with_all_calls};
use kinds::{Place, Typed};
use output::InfoRequest;

/// A call in progress: a function, and arguments that keep its signature's promises.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    signature: &'static Call,
    words: &'a [u64],
}

impl<'a> Invocation<'a> {
    /// # Safety
    /// There is one word for each parameter. For as long as `'a`, each address and each handle
    /// among them is null or is what its `Kind` says.
    pub unsafe fn new(function: Function, words: &'a [u64]) -> Invocation<'a> {
        let signature = function.signature();
        Invocation { signature, words }
    }

    pub fn signature(self) -> &'static Call {
        self.signature
    }

    pub fn function(self) -> Function {
        self.signature.function
    }

    /// The arguments as bare numbers.
    pub fn words(self) -> &'a [u64] {
        self.words
    }

    /// An argument as a bare number, if the function has such a parameter.
    pub fn number(self, name: ParameterName) -> Option<usize> {
        Some(self.words[self.signature.position(name)?] as usize)
    }

    /// The argument at a position, if it is of the kind `K`.
    pub fn at<K: Typed>(self, position: usize) -> Option<K::Value<'a>> {
        if self.signature.parameters.get(position)?.kind != K::KIND {
            return None;
        }
        // SAFETY: the kind was just compared.
        Some(unsafe { K::value(Place::new(self, position)) })
    }

    /// The first argument of the kind `K`. This serves code that treats many functions alike.
    pub fn first<K: Typed>(self) -> Option<K::Value<'a>> {
        self.at::<K>(self.signature.position_of(K::KIND)?)
    }

    /// The first handle of the kind `K`, unless it is null.
    pub fn object<K: Typed<Value<'a> = Handle<'a, K>>>(self) -> Option<Handle<'a, K>> {
        self.first::<K>().filter(|handle| !handle.is_null())
    }

    /// The last four arguments of a `clGet…Info` function, as one.
    pub fn info_request(self) -> Option<InfoRequest<'a>> {
        Some(InfoRequest {
            query: self.first::<kinds::Info>()?,
            value: self.first::<kinds::BytesOut>()?,
            size: self.first::<kinds::SizeOut>()?,
        })
    }
}

macro_rules! typed_arguments {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        /// The arguments of one call, each under its parameter's name and with its own type.
        #[allow(non_camel_case_types, clippy::enum_variant_names, reason = "Khronos's names")]
        #[allow(dead_code, reason = "every function is here, and few need a look")]
        pub enum Arguments<'a> {
            $($name { $($parameter: <kinds::$kind as Typed>::Value<'a>),* }),*
        }

        impl<'a> Invocation<'a> {
            /// All arguments, for code that treats one function in its own way.
            pub fn arguments(self) -> Arguments<'a> {
                let mut position = 0;
                let mut next_place = || {
                    position += 1;
                    Place::new(self, position - 1)
                };
                match self.function() {
                    $(Function::$name => Arguments::$name {
                        // SAFETY: the fields are filled in the order of the signature, which
                        // comes from the same row.
                        $($parameter: unsafe { kinds::$kind::value(next_place()) }),*
                    }),*
                }
            }
        }
    };
}

with_all_calls!(typed_arguments);

/// Null, or an OpenCL object of the kind `K`, which may belong to any driver.
#[repr(transparent)]
pub struct Handle<'a, K> {
    address: usize,
    object: PhantomData<(&'a (), K)>,
}

// Derived, these would ask `K` to be `Copy` too.
impl<K> Clone for Handle<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Handle<'_, K> {}

impl<K> Handle<'_, K> {
    pub const NULL: Self = Handle {
        address: 0,
        object: PhantomData,
    };

    /// # Safety
    /// The address is null, or a program or a driver gave it as a handle of this kind. Its object
    /// is not freed before the handle's last use.
    pub unsafe fn new(address: usize) -> Self {
        let object = PhantomData;
        Handle { address, object }
    }

    pub fn address(self) -> usize {
        self.address
    }

    pub fn word(self) -> u64 {
        self.address as u64
    }

    pub fn is_null(self) -> bool {
        self.address == 0
    }
}
