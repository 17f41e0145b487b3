//! Holds what the shim takes for granted against the Khronos headers, from Debian's
//! `opencl-headers`, and against its own table of signatures.

use std::process::Command;

use crate::calls::origins::{Origin, is_withheld};
use crate::calls::{ALL_CALLS, CALLS, Call, Kind, constants, parameters};
use crate::version::Version;

/// Has the C compiler compare each value with the macro of that name. The error is what it printed.
fn compare_with_headers(constants: &[(&str, i64)]) -> Result<(), String> {
    let mut source = String::from("#include <CL/cl_layer.h>\n");
    for (name, value) in constants {
        source += &format!("_Static_assert({name} == {value}LL, \"{name}\");\n");
    }
    check_syntax(&source, ".c")
}

/// The suffix says whether it is C or C++. The error is what the compiler printed.
fn check_syntax(source: &str, suffix: &str) -> Result<(), String> {
    let file = tempfile::Builder::new().suffix(suffix).tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let compiled = Command::new("gcc")
        .args(["-fsyntax-only", "-DCL_TARGET_OPENCL_VERSION=300"])
        .arg(file.path())
        .output()
        .expect("install gcc");
    if !compiled.status.success() {
        return Err(String::from_utf8_lossy(&compiled.stderr).into_owned());
    }
    Ok(())
}

#[test]
fn constants_match_the_headers() {
    if let Err(errors) = compare_with_headers(constants::ALL) {
        panic!("{errors}");
    }
}

#[test]
fn a_wrong_value_and_a_wrong_name_are_noticed() {
    let complaint = |name, value| compare_with_headers(&[(name, value)]).unwrap_err();
    assert!(complaint("CL_INVALID_VALUE", -31).contains("static assertion failed"));
    assert!(complaint("CL_INVALID_VALUES", -30).contains("undeclared"));
}

/// The headers mark each function with the version that brought it.
#[test]
fn each_function_has_the_version_of_the_headers() {
    let header = std::fs::read_to_string("/usr/include/CL/cl.h").expect("install opencl-headers");
    let mark = r"(?m)^(cl\w+) ?\([^;]*_SUFFIX__VERSION_(\d)_(\d)(_DEPRECATED)?;";
    let mut checked = 0;
    for found in regex::Regex::new(mark).unwrap().captures_iter(&header) {
        let marked = Version::parse(&format!("{}.{}", &found[2], &found[3])).unwrap();
        let origin = Call::named(&found[1]).unwrap().function.origin();
        let Some(Origin::Core(since)) = origin else {
            panic!("{} has the origin {origin:?}", &found[1]);
        };
        // One that was given up is marked with the last version that had it.
        let is_given_up = found.get(4).is_some();
        assert!(
            since == marked || (is_given_up && since < marked),
            "{}",
            &found[1]
        );
        checked += 1;
    }
    assert!(checked > 100, "{checked}");
}

/// A row that is added within a run of `ORIGINS` would silently take its neighbours' extension.
#[test]
fn each_function_has_the_extension_under_which_the_headers_declare_it() {
    let header = std::fs::read_to_string("/usr/include/CL/cl_ext.h").unwrap();
    let heading = regex::Regex::new(r"(?m)^(?: ?\* ?|#define )(cl_[a-z]+_\w+)").unwrap();
    let mut checked = 0;
    for call in ALL_CALLS {
        let Some(place) = header.find(&format!("\n{}(", call.name)) else {
            continue;
        };
        let extension = &heading.captures_iter(&header[..place]).last().unwrap()[1];
        match call.function.origin() {
            Some(Origin::Extensions(names)) => {
                assert!(names.contains(&extension), "{} {extension}", call.name)
            }
            origin => assert!(
                origin.is_none() && is_withheld(extension),
                "{} {extension}",
                call.name
            ),
        }
        checked += 1;
    }
    assert!(checked > 50, "{checked}");
}

#[test]
fn each_named_parameter_is_in_the_table() {
    for name in parameters::ALL {
        let is_taken = ALL_CALLS.iter().any(|call| call.position(*name).is_some());
        assert!(is_taken, "{name:?}");
    }
}

/// The shim takes a length from a parameter's neighbour without looking at what that is.
#[test]
fn each_parameter_has_the_neighbours_that_its_kind_promises() {
    for call in ALL_CALLS {
        for (position, parameter) in call.parameters.iter().enumerate() {
            let before = || call.parameters[position - 1].kind;
            let after = || call.parameters[position + 1].name;
            let is_kept = match parameter.kind {
                Kind::Devices | Kind::Events | Kind::Mems | Kind::Programs => {
                    before() == Kind::Uint
                }
                Kind::Queues | Kind::Semaphores => before() == Kind::Uint,
                Kind::HandlesOut | Kind::Addresses => before() == Kind::Uint,
                Kind::Argument | Kind::BytesOut => before() == Kind::Size,
                Kind::Sources => before() == Kind::Uint && after() == "lengths",
                Kind::BuildCallback | Kind::Destructor | Kind::EventCallback => {
                    after() == "user_data"
                }
                Kind::FreeCallback => before() == Kind::Addresses && after() == "user_data",
                Kind::Dimensions => call.position(parameters::WORK_DIM).is_some(),
                _ => true,
            };
            assert!(is_kept, "{} of {}", parameter.name, call.name);
        }
    }
}

/// `fits<F, R, P...>` says whether the function type `F` has this result and these parameters.
const SIGNATURE_CHECK: &str = "
    #include <CL/cl_ext.h>
    #include <type_traits>
    struct Address;
    template <int bytes> struct Number;
    template <class Real, class Ours> constexpr bool alike = std::is_same_v<Real, Ours>;
    template <class T> constexpr bool alike<T *, const T *> = true;
    template <class T> constexpr bool alike<T *, Address> = true;
    template <class T, int bytes>
    constexpr bool alike<T, Number<bytes>> = std::is_integral_v<T> && sizeof(T) == bytes;
    template <class Result, class... Ours, class R, class... P>
    constexpr bool all_alike(R (*)(P...)) {
        if constexpr (sizeof...(Ours) != sizeof...(P)) return false;
        else return alike<R, Result> && (alike<P, Ours> && ...);
    }
    template <class F, class... Ours> constexpr bool fits = all_alike<Ours...>((F *)nullptr);
";

fn c_type(kind: Kind) -> String {
    let name = match kind {
        Kind::Device => "cl_device_id",
        Kind::Queue => "cl_command_queue",
        Kind::CommandBuffer => "cl_command_buffer_khr",
        Kind::Semaphore => "cl_semaphore_khr",
        Kind::Accelerator => "cl_accelerator_intel",
        Kind::Context | Kind::Mem | Kind::Program | Kind::Kernel => {
            return format!("cl_{}", kind.noun().unwrap());
        }
        Kind::Uint | Kind::Blocking | Kind::Bool | Kind::Info => "Number<4>",
        Kind::Flags | Kind::MemFlags => "Number<8>",
        Kind::Size => "size_t",
        Kind::Code => "cl_int",
        Kind::Nothing => "void",
        Kind::Pointer | Kind::FreeCallback => "Address",
        Kind::Events => "const cl_event *",
        Kind::Mems => "const cl_mem *",
        Kind::Queues => "const cl_command_queue *",
        Kind::Semaphores => "const cl_semaphore_khr *",
        Kind::Dimensions | Kind::Triple => "const size_t *",
        Kind::Format => "const cl_image_format *",
        Kind::ImageDescription => "const cl_image_desc *",
        Kind::Addresses => "void **",
        Kind::CodeOut => "cl_int *",
        Kind::SizeOut => "size_t *",
        Kind::EventOut => "cl_event *",
        Kind::BytesOut => "void *",
        other => panic!("{other:?} has no C type here"),
    };
    name.to_owned()
}

/// The result's kind, and then the parameters'.
fn kinds_of(call: &Call) -> Vec<Kind> {
    let parameters = call.parameters.iter().map(|parameter| parameter.kind);
    std::iter::once(call.result).chain(parameters).collect()
}

/// An assertion in C++ that the function has one of these forms.
fn has_one_of(name: &str, forms: impl Iterator<Item = Vec<Kind>>) -> String {
    let fits = |kinds: Vec<Kind>| {
        let types: Vec<String> = kinds.into_iter().map(c_type).collect();
        format!("fits<decltype({name}), {}>", types.join(", "))
    };
    let forms: Vec<String> = forms.map(fits).collect();
    format!("static_assert({}, \"{name}\");\n", forms.join(" || "))
}

#[test]
fn the_extensions_signatures_match_the_headers() {
    let header = std::fs::read_to_string("/usr/include/CL/cl_ext.h").unwrap();
    let is_declared = |call: &&Call| header.contains(&format!("\n{}(", call.name));
    let mut source = SIGNATURE_CHECK.to_owned();
    for call in ALL_CALLS[CALLS.len()..].iter().filter(is_declared) {
        let forms = ALL_CALLS.iter().filter(|form| form.name == call.name);
        source += &has_one_of(call.name, forms.map(kinds_of));
    }
    assert!(source.matches("static_assert").count() > 60);
    if let Err(errors) = check_syntax(&source, ".cpp") {
        panic!("{errors}");
    }
}

#[test]
fn a_wrong_signature_is_noticed() {
    use Kind::*;
    for kinds in [vec![Code, Context], vec![Code, Context, Size]] {
        let assertion = has_one_of("clMemFreeINTEL", std::iter::once(kinds));
        let errors = check_syntax(&(SIGNATURE_CHECK.to_owned() + &assertion), ".cpp");
        assert!(errors.unwrap_err().contains("static assertion failed"));
    }
}

/// One header has only one of the two forms.
#[test]
fn two_forms_of_a_function_differ_in_their_properties_and_share_no_version() {
    for (slot, early) in ALL_CALLS.iter().enumerate() {
        assert_eq!(early.slot, slot);
        if let Some(later) = ALL_CALLS[..slot].iter().find(|it| it.name == early.name) {
            let mut kinds = kinds_of(later);
            kinds.remove(1 + later.position(parameters::PROPERTIES).unwrap());
            assert_eq!(kinds, kinds_of(early), "{}", early.name);
            let versions = |call: &Call| call.function.requirement().unwrap().versions;
            assert!(versions(early).end() < versions(later).start());
        }
    }
}

#[test]
fn a_function_takes_what_its_counterpart_in_the_core_does() {
    for call in ALL_CALLS {
        let counterpart = call.function.in_core().signature();
        assert_eq!(kinds_of(call), kinds_of(counterpart), "{}", call.name);
    }
}
