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
fn the_call_decides_what_a_code_means() {
    explain("clBuildProgram failed: -6")
        .ok()
        .prints("clBuildProgram gave CL_OUT_OF_HOST_MEMORY (-6)")
        .prints("compiler library")
        .prints("$ clscope doctor");
    explain("clCreateCommandQueue (-6)")
        .ok()
        .never("compiler library did");
    explain("could not build program: -9999")
        .ok()
        .never("misaligned");
    explain("-5 -36").ok().prints("(-5)").prints("(-36)");
}

#[test]
fn a_known_message_is_said_to_be_whose_it_is() {
    explain("[opencl] frequent opencl errors encountered")
        .ok()
        .prints("A message of darktable. Source: src/common/opencl.c")
        .prints("clscope doctor --from");
}

#[test]
fn a_known_message_is_said_to_mean_what_doctor_makes_of_it() {
    explain("* Device #1: Not enough allocatable device memory for this attack.")
        .ok()
        .prints("out-of-memory: ")
        .prints("A message of hashcat");
    explain("Status...........: Exhausted")
        .ok()
        .prints("tells of no failure");
    // The entry of the call says it already.
    explain("pyopencl._cl.RuntimeError: clFinish failed: OUT_OF_RESOURCES")
        .ok()
        .never("call-failed");
}

#[test]
fn an_id_of_two_commands_gets_the_words_of_both() {
    for id in ["missing-fp64", "work-group-limit"] {
        let output = explain(id).ok();
        output
            .prints("From `clscope doctor`")
            .prints("From `clscope check`");
    }
    explain("empty-platform").ok().never("From `");
}

#[test]
fn an_unknown_word_gets_the_nearest() {
    explain("CL_OUT_OF_RESORCES")
        .status(2)
        .warns("nearest are CL_OUT_OF_RESOURCES");
    explain("-75").status(2).warns("no error code");
}

#[test]
fn a_question_is_sent_to_doctor_and_trace() {
    explain("why is my second card so slow")
        .status(2)
        .warns("clscope doctor")
        .warns("clscope trace")
        .never("nearest");
}

#[test]
fn vendors_codes_and_true_units() {
    explain("-1106").ok().prints("CL_PIPE_FULL_INTEL");
    explain("-1127").ok().prints("CL_PAGE_FAULT_IMG");
    explain("image_base_address_alignment").prints("Unit: pixels");
}

#[test]
fn standard_input_is_read() {
    let machine = Machine::new();
    machine.feed(&["explain"], "-11\r\n").ok().prints("(-11)");
    let log = "start\nclFinish: \x1b[31mCL_OUT_OF_RESOURCES\x1b[0m\nclFlush: -36\n";
    let output = machine.feed(&["explain", "-"], log).ok();
    output.prints("(-5)").prints("(-36)");
    machine.feed(&["explain"], "").status(2).warns("nothing to");
    let huge = "-5\n".repeat(1 << 19);
    machine.feed(&["explain"], huge).status(2).warns("1 MiB");
}

#[test]
fn the_text_fits_the_terminal_and_a_command_stays_whole() {
    for columns in [50, 80, 100] {
        let machine = Machine::new().variable("COLUMNS", &columns.to_string());
        for code in ["-1", "-5", "-11", "-9999"] {
            for line in machine.run(&["explain", code]).ok().out.lines() {
                assert!(line.len() <= columns, "{line}");
                assert!(line.matches('`').count() % 2 == 0, "{line}");
            }
        }
    }
}

#[test]
fn the_list_of_findings_is_current() {
    assert_current(
        "docs/findings.md",
        &Machine::new().run(&["explain", "--findings"]).out,
    );
}

#[test]
fn a_code_that_follows_a_kernels_fault_leads_to_sanitize() {
    for code in ["-5", "-36", "-9999", "700"] {
        let output = Machine::new().run(&["explain", code]).ok();
        output.prints("sanitize");
    }
}
