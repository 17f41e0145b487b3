//! Holds what the shim takes for granted against the Khronos headers, from Debian's
//! `opencl-headers`, and against its own table of signatures.

use std::process::Command;

use crate::calls::{CALLS, Kind, constants, parameters};

/// Has the C compiler compare each value with the macro of that name. The error is what it printed.
fn compare_with_headers(constants: &[(&str, i64)]) -> Result<(), String> {
    let mut source = String::from("#include <CL/cl_layer.h>\n");
    for (name, value) in constants {
        source += &format!("_Static_assert({name} == {value}LL, \"{name}\");\n");
    }
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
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

#[test]
fn each_named_parameter_is_in_the_table() {
    for name in parameters::ALL {
        let is_taken = CALLS.iter().any(|call| call.position(*name).is_some());
        assert!(is_taken, "{name:?}");
    }
}

/// The shim takes a length from a parameter's neighbour without looking at what that is.
#[test]
fn each_parameter_has_the_neighbours_that_its_kind_promises() {
    for call in CALLS {
        for (position, parameter) in call.parameters.iter().enumerate() {
            let before = || call.parameters[position - 1].kind;
            let after = || call.parameters[position + 1].name;
            let is_kept = match parameter.kind {
                Kind::Devices | Kind::Events | Kind::Mems | Kind::Programs => {
                    before() == Kind::Uint
                }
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
