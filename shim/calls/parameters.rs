//! The parameters that code asks for by name, where their kind does not tell them apart.

/// The name of a parameter of at least one function, as a test makes sure.
#[derive(Clone, Copy, Debug)]
pub struct ParameterName(&'static str);

impl ParameterName {
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

macro_rules! names {
    ($($constant:ident = $name:ident;)*) => {
        $(pub const $constant: ParameterName = ParameterName(stringify!($name));)*

        #[cfg(test)]
        pub const ALL: &[ParameterName] = &[$($constant),*];
    };
}

names! {
    ARG_INDEX = arg_index;
    ARG_SIZE = arg_size;
    ARG_VALUE = arg_value;
    BUFFER = buffer;
    BUFFER_CREATE_INFO = buffer_create_info;
    DST_BUFFER = dst_buffer;
    DST_OFFSET = dst_offset;
    EVENT = event;
    EVENT_LIST = event_list;
    EXECUTION_STATUS = execution_status;
    FUNC_NAME = func_name;
    GLOBAL_WORK_SIZE = global_work_size;
    HOST_PTR = host_ptr;
    INPUT_PROGRAMS = input_programs;
    KERNEL_NAME = kernel_name;
    LOCAL_WORK_SIZE = local_work_size;
    OFFSET = offset;
    OPTIONS = options;
    SIZE = size;
    SRC_BUFFER = src_buffer;
    SRC_OFFSET = src_offset;
    STRINGS = strings;
    WAIT_COUNT = wait_count;
    WAIT_LIST = wait_list;
    WORK_DIM = work_dim;
}
