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
    BUFFER_ORIGIN = buffer_origin;
    BUFFER_ROW_PITCH = buffer_row_pitch;
    BUFFER_SLICE_PITCH = buffer_slice_pitch;
    DEVICE_LIST = device_list;
    DST_BUFFER = dst_buffer;
    DST_IMAGE = dst_image;
    DST_OFFSET = dst_offset;
    DST_ORIGIN = dst_origin;
    DST_PTR = dst_ptr;
    DST_ROW_PITCH = dst_row_pitch;
    DST_SLICE_PITCH = dst_slice_pitch;
    ERRCODE_RET = errcode_ret;
    EVENT = event;
    EVENT_LIST = event_list;
    EXECUTION_STATUS = execution_status;
    FUNC_NAME = func_name;
    GLOBAL_WORK_OFFSET = global_work_offset;
    GLOBAL_WORK_SIZE = global_work_size;
    HOST_PTR = host_ptr;
    IMAGE = image;
    INPUT_HEADERS = input_headers;
    INPUT_PROGRAMS = input_programs;
    KERNEL_NAME = kernel_name;
    LOCAL_WORK_SIZE = local_work_size;
    MAP_FLAGS = map_flags;
    MEM_LIST = mem_list;
    MEM_OBJECTS = mem_objects;
    NUM_DEVICES = num_devices;
    NUM_INPUT_HEADERS = num_input_headers;
    NUM_INPUT_PROGRAMS = num_input_programs;
    NUM_MEM_OBJECTS = num_mem_objects;
    OFFSET = offset;
    OPTIONS = options;
    ORIGIN = origin;
    PARAM_VALUE = param_value;
    PARAM_VALUE_SIZE = param_value_size;
    PARAM_VALUE_SIZE_RET = param_value_size_ret;
    PFN_NOTIFY = pfn_notify;
    PROPERTIES = properties;
    PTR = ptr;
    REGION = region;
    SIZE = size;
    SRC_BUFFER = src_buffer;
    SRC_IMAGE = src_image;
    SRC_OFFSET = src_offset;
    SRC_ORIGIN = src_origin;
    SRC_PTR = src_ptr;
    SRC_ROW_PITCH = src_row_pitch;
    SRC_SLICE_PITCH = src_slice_pitch;
    STRINGS = strings;
    SVM_POINTER = svm_pointer;
    USER_DATA = user_data;
    WAIT_COUNT = wait_count;
    WAIT_LIST = wait_list;
    WORK_DIM = work_dim;
}
