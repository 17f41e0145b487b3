//! `clscope explain`, and the page of findings that it generates.

use crate::support::*;

fn explain(word: &str) -> Output {
    Machine::new().run(&["explain", word])
}

#[test]
fn codes_names_lines_properties_and_findings() {
    let cases = [
        ("-5", "CL_OUT_OF_RESOURCES (-5)"),
        ("cl_Out_of_resources", "watchdog"),
        ("PLATFORM_NOT_FOUND_KHR", "(-1001)"),
        ("-9999", "misaligned"),
        ("209", "CUDA_ERROR_NO_BINARY_FOR_GPU"),
        ("clWaitForEvents(): CL_UNKNOWN_ERROR", "clscope check"),
        (
            "<getWGsizes:700: create context : error 999>",
            "CUDA_ERROR_UNKNOWN",
        ),
        ("cl_device_max_clock_frequency", "Unit: MHz"),
        ("CL_DEVICE_UUID", "Type: cl_uchar[16]"),
        ("empty-platform", "John the Ripper"),
    ];
    for (word, said) in cases {
        // The 700 in one line is a line number, and not the CUDA code of that name.
        explain(word).ok().prints(said).never("ILLEGAL_ADDRESS");
    }
}

#[test]
fn an_unknown_word_gets_the_nearest() {
    explain("CL_OUT_OF_RESORCES")
        .status(2)
        .warns("nearest are CL_OUT_OF_RESOURCES");
    explain("-75").status(2).warns("no error code");
}

#[test]
fn the_list_of_findings_is_current() {
    assert_current(
        "docs/findings.md",
        &Machine::new().run(&["explain", "--findings"]).out,
    );
}
