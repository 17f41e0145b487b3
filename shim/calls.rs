//! Every function of the dispatch table with its signature, written once for the shim and for clscope.

pub const INVALID_VALUE: i32 = -30;

/// What a parameter or a result means. Each has the machine type of the same name in `types`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Platform,
    Device,
    Context,
    Queue,
    Mem,
    Program,
    Kernel,
    Event,
    Sampler,
    Uint,
    Bool,
    Code,
    Size,
    Flags,
    MemFlags,
    QueueFlags,
    DeviceType,
    Info,
    Pointer,
    Text,
    /// Lists whose length is the parameter before.
    Devices,
    Events,
    Mems,
    /// `work_dim` sizes.
    Dimensions,
    Triple,
    Format,
    Sources,
    Argument,
    CodeOut,
    CountOut,
    EventOut,
    Nothing,
}

pub mod types {
    macro_rules! aliases {
        ($($machine:ty: $($name:ident)*;)*) => { $($(pub type $name = $machine;)*)* };
    }

    aliases! {
        usize: Platform Device Context Queue Mem Program Kernel Event Sampler Size Pointer Text Devices Events Mems
            Dimensions Triple Format Sources Argument CodeOut CountOut EventOut;
        u32: Uint Bool Info;
        i32: Code;
        u64: Flags MemFlags QueueFlags DeviceType;
        (): Nothing;
    }
}

/// A machine type that travels as 64 bits.
pub trait Word {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($($machine:ty)*) => {
        $(impl Word for $machine {
            fn to_word(self) -> u64 {
                self as u64
            }

            fn from_word(word: u64) -> Self {
                word as Self
            }
        })*
    };
}

words!(usize u32 i32 u64);

impl Word for () {
    fn to_word(self) -> u64 {
        0
    }

    fn from_word(_: u64) {}
}

pub struct Call {
    pub slot: usize,
    pub name: &'static str,
    pub parameters: &'static [(&'static str, Kind)],
    pub result: Kind,
}

impl Call {
    pub fn named(name: &str) -> Option<&'static Call> {
        CALLS.iter().find(|call| call.name == name)
    }

    pub fn is_launch(&self) -> bool {
        matches!(self.name, "clEnqueueNDRangeKernel" | "clEnqueueTask")
    }

    pub fn position(&self, parameter: &str) -> Option<usize> {
        self.parameters
            .iter()
            .position(|(name, _)| *name == parameter)
    }

    pub fn position_of(&self, wanted: Kind) -> Option<usize> {
        self.parameters.iter().position(|(_, kind)| *kind == wanted)
    }
}

/// Hands the table to the macro `$then`.
macro_rules! with_calls {
    ($then:ident) => {
        $then! {
            0 clGetPlatformIDs(num_entries: Uint, platforms: Pointer, num_platforms: CountOut) -> Code;
            1 clGetPlatformInfo(platform: Platform, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            2 clGetDeviceIDs(platform: Platform, device_type: DeviceType, num_entries: Uint, devices: Pointer, num_devices: CountOut) -> Code;
            3 clGetDeviceInfo(device: Device, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            4 clCreateContext(properties: Pointer, num_devices: Uint, devices: Devices, pfn_notify: Pointer, user_data: Pointer, errcode_ret: CodeOut) -> Context;
            5 clCreateContextFromType(properties: Pointer, device_type: DeviceType, pfn_notify: Pointer, user_data: Pointer, errcode_ret: CodeOut) -> Context;
            6 clRetainContext(context: Context) -> Code;
            7 clReleaseContext(context: Context) -> Code;
            8 clGetContextInfo(context: Context, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            9 clCreateCommandQueue(context: Context, device: Device, properties: QueueFlags, errcode_ret: CodeOut) -> Queue;
            10 clRetainCommandQueue(queue: Queue) -> Code;
            11 clReleaseCommandQueue(queue: Queue) -> Code;
            12 clGetCommandQueueInfo(queue: Queue, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            13 clSetCommandQueueProperty(queue: Queue, properties: QueueFlags, enable: Bool, old_properties: Pointer) -> Code;
            14 clCreateBuffer(context: Context, flags: MemFlags, size: Size, host_ptr: Pointer, errcode_ret: CodeOut) -> Mem;
            15 clCreateImage2D(context: Context, flags: MemFlags, image_format: Format, image_width: Size, image_height: Size, image_row_pitch: Size, host_ptr: Pointer, errcode_ret: CodeOut) -> Mem;
            16 clCreateImage3D(context: Context, flags: MemFlags, image_format: Format, image_width: Size, image_height: Size, image_depth: Size, image_row_pitch: Size, image_slice_pitch: Size, host_ptr: Pointer, errcode_ret: CodeOut) -> Mem;
            17 clRetainMemObject(memobj: Mem) -> Code;
            18 clReleaseMemObject(memobj: Mem) -> Code;
            19 clGetSupportedImageFormats(context: Context, flags: MemFlags, image_type: Uint, num_entries: Uint, image_formats: Pointer, num_image_formats: CountOut) -> Code;
            20 clGetMemObjectInfo(memobj: Mem, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            21 clGetImageInfo(image: Mem, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            22 clCreateSampler(context: Context, normalized_coords: Bool, addressing_mode: Uint, filter_mode: Uint, errcode_ret: CodeOut) -> Sampler;
            23 clRetainSampler(sampler: Sampler) -> Code;
            24 clReleaseSampler(sampler: Sampler) -> Code;
            25 clGetSamplerInfo(sampler: Sampler, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            26 clCreateProgramWithSource(context: Context, count: Uint, strings: Sources, lengths: Pointer, errcode_ret: CodeOut) -> Program;
            27 clCreateProgramWithBinary(context: Context, num_devices: Uint, device_list: Devices, lengths: Pointer, binaries: Pointer, binary_status: Pointer, errcode_ret: CodeOut) -> Program;
            28 clRetainProgram(program: Program) -> Code;
            29 clReleaseProgram(program: Program) -> Code;
            30 clBuildProgram(program: Program, num_devices: Uint, device_list: Devices, options: Text, pfn_notify: Pointer, user_data: Pointer) -> Code;
            31 clUnloadCompiler() -> Code;
            32 clGetProgramInfo(program: Program, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            33 clGetProgramBuildInfo(program: Program, device: Device, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            34 clCreateKernel(program: Program, kernel_name: Text, errcode_ret: CodeOut) -> Kernel;
            35 clCreateKernelsInProgram(program: Program, num_kernels: Uint, kernels: Pointer, num_kernels_ret: CountOut) -> Code;
            36 clRetainKernel(kernel: Kernel) -> Code;
            37 clReleaseKernel(kernel: Kernel) -> Code;
            38 clSetKernelArg(kernel: Kernel, arg_index: Uint, arg_size: Size, arg_value: Argument) -> Code;
            39 clGetKernelInfo(kernel: Kernel, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            40 clGetKernelWorkGroupInfo(kernel: Kernel, device: Device, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            41 clWaitForEvents(num_events: Uint, event_list: Events) -> Code;
            42 clGetEventInfo(event: Event, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            43 clRetainEvent(event: Event) -> Code;
            44 clReleaseEvent(event: Event) -> Code;
            45 clGetEventProfilingInfo(event: Event, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            46 clFlush(queue: Queue) -> Code;
            47 clFinish(queue: Queue) -> Code;
            48 clEnqueueReadBuffer(queue: Queue, buffer: Mem, blocking_read: Bool, offset: Size, size: Size, ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            49 clEnqueueWriteBuffer(queue: Queue, buffer: Mem, blocking_write: Bool, offset: Size, size: Size, ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            50 clEnqueueCopyBuffer(queue: Queue, src_buffer: Mem, dst_buffer: Mem, src_offset: Size, dst_offset: Size, size: Size, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            51 clEnqueueReadImage(queue: Queue, image: Mem, blocking_read: Bool, origin: Triple, region: Triple, row_pitch: Size, slice_pitch: Size, ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            52 clEnqueueWriteImage(queue: Queue, image: Mem, blocking_write: Bool, origin: Triple, region: Triple, input_row_pitch: Size, input_slice_pitch: Size, ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            53 clEnqueueCopyImage(queue: Queue, src_image: Mem, dst_image: Mem, src_origin: Triple, dst_origin: Triple, region: Triple, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            54 clEnqueueCopyImageToBuffer(queue: Queue, src_image: Mem, dst_buffer: Mem, src_origin: Triple, region: Triple, dst_offset: Size, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            55 clEnqueueCopyBufferToImage(queue: Queue, src_buffer: Mem, dst_image: Mem, src_offset: Size, dst_origin: Triple, region: Triple, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            56 clEnqueueMapBuffer(queue: Queue, buffer: Mem, blocking_map: Bool, map_flags: Flags, offset: Size, size: Size, wait_count: Uint, wait_list: Events, event: EventOut, errcode_ret: CodeOut) -> Pointer;
            57 clEnqueueMapImage(queue: Queue, image: Mem, blocking_map: Bool, map_flags: Flags, origin: Triple, region: Triple, image_row_pitch: Pointer, image_slice_pitch: Pointer, wait_count: Uint, wait_list: Events, event: EventOut, errcode_ret: CodeOut) -> Pointer;
            58 clEnqueueUnmapMemObject(queue: Queue, memobj: Mem, mapped_ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            59 clEnqueueNDRangeKernel(queue: Queue, kernel: Kernel, work_dim: Uint, global_work_offset: Dimensions, global_work_size: Dimensions, local_work_size: Dimensions, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            60 clEnqueueTask(queue: Queue, kernel: Kernel, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            61 clEnqueueNativeKernel(queue: Queue, user_func: Pointer, args: Pointer, cb_args: Size, num_mem_objects: Uint, mem_list: Mems, args_mem_loc: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            62 clEnqueueMarker(queue: Queue, event: EventOut) -> Code;
            63 clEnqueueWaitForEvents(queue: Queue, num_events: Uint, event_list: Events) -> Code;
            64 clEnqueueBarrier(queue: Queue) -> Code;
            65 clGetExtensionFunctionAddress(func_name: Text) -> Pointer;
            66 clCreateFromGLBuffer(context: Context, flags: MemFlags, bufobj: Uint, errcode_ret: CodeOut) -> Mem;
            67 clCreateFromGLTexture2D(context: Context, flags: MemFlags, target: Uint, miplevel: Uint, texture: Uint, errcode_ret: CodeOut) -> Mem;
            68 clCreateFromGLTexture3D(context: Context, flags: MemFlags, target: Uint, miplevel: Uint, texture: Uint, errcode_ret: CodeOut) -> Mem;
            69 clCreateFromGLRenderbuffer(context: Context, flags: MemFlags, renderbuffer: Uint, errcode_ret: CodeOut) -> Mem;
            70 clGetGLObjectInfo(memobj: Mem, gl_object_type: Pointer, gl_object_name: Pointer) -> Code;
            71 clGetGLTextureInfo(memobj: Mem, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            72 clEnqueueAcquireGLObjects(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            73 clEnqueueReleaseGLObjects(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            74 clGetGLContextInfoKHR(properties: Pointer, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            75 clGetDeviceIDsFromD3D10KHR(platform: Platform, d3d_device_source: Uint, d3d_object: Pointer, d3d_device_set: Uint, num_entries: Uint, devices: Pointer, num_devices: CountOut) -> Code;
            76 clCreateFromD3D10BufferKHR(context: Context, flags: MemFlags, resource: Pointer, errcode_ret: CodeOut) -> Mem;
            77 clCreateFromD3D10Texture2DKHR(context: Context, flags: MemFlags, resource: Pointer, subresource: Uint, errcode_ret: CodeOut) -> Mem;
            78 clCreateFromD3D10Texture3DKHR(context: Context, flags: MemFlags, resource: Pointer, subresource: Uint, errcode_ret: CodeOut) -> Mem;
            79 clEnqueueAcquireD3D10ObjectsKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            80 clEnqueueReleaseD3D10ObjectsKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            81 clSetEventCallback(event: Event, command_exec_callback_type: Code, pfn_notify: Pointer, user_data: Pointer) -> Code;
            82 clCreateSubBuffer(buffer: Mem, flags: MemFlags, buffer_create_type: Uint, buffer_create_info: Pointer, errcode_ret: CodeOut) -> Mem;
            83 clSetMemObjectDestructorCallback(memobj: Mem, pfn_notify: Pointer, user_data: Pointer) -> Code;
            84 clCreateUserEvent(context: Context, errcode_ret: CodeOut) -> Event;
            85 clSetUserEventStatus(event: Event, execution_status: Code) -> Code;
            86 clEnqueueReadBufferRect(queue: Queue, buffer: Mem, blocking_read: Bool, buffer_origin: Triple, host_origin: Triple, region: Triple, buffer_row_pitch: Size, buffer_slice_pitch: Size, host_row_pitch: Size, host_slice_pitch: Size, ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            87 clEnqueueWriteBufferRect(queue: Queue, buffer: Mem, blocking_write: Bool, buffer_origin: Triple, host_origin: Triple, region: Triple, buffer_row_pitch: Size, buffer_slice_pitch: Size, host_row_pitch: Size, host_slice_pitch: Size, ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            88 clEnqueueCopyBufferRect(queue: Queue, src_buffer: Mem, dst_buffer: Mem, src_origin: Triple, dst_origin: Triple, region: Triple, src_row_pitch: Size, src_slice_pitch: Size, dst_row_pitch: Size, dst_slice_pitch: Size, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            89 clCreateSubDevicesEXT(in_device: Device, properties: Pointer, num_entries: Uint, out_devices: Pointer, num_devices: CountOut) -> Code;
            90 clRetainDeviceEXT(device: Device) -> Code;
            91 clReleaseDeviceEXT(device: Device) -> Code;
            92 clCreateEventFromGLsyncKHR(context: Context, sync: Pointer, errcode_ret: CodeOut) -> Event;
            93 clCreateSubDevices(in_device: Device, properties: Pointer, num_devices: Uint, out_devices: Pointer, num_devices_ret: CountOut) -> Code;
            94 clRetainDevice(device: Device) -> Code;
            95 clReleaseDevice(device: Device) -> Code;
            96 clCreateImage(context: Context, flags: MemFlags, image_format: Format, image_desc: Pointer, host_ptr: Pointer, errcode_ret: CodeOut) -> Mem;
            97 clCreateProgramWithBuiltInKernels(context: Context, num_devices: Uint, device_list: Devices, kernel_names: Text, errcode_ret: CodeOut) -> Program;
            98 clCompileProgram(program: Program, num_devices: Uint, device_list: Devices, options: Text, num_input_headers: Uint, input_headers: Pointer, header_include_names: Pointer, pfn_notify: Pointer, user_data: Pointer) -> Code;
            99 clLinkProgram(context: Context, num_devices: Uint, device_list: Devices, options: Text, num_input_programs: Uint, input_programs: Pointer, pfn_notify: Pointer, user_data: Pointer, errcode_ret: CodeOut) -> Program;
            100 clUnloadPlatformCompiler(platform: Platform) -> Code;
            101 clGetKernelArgInfo(kernel: Kernel, arg_indx: Uint, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            102 clEnqueueFillBuffer(queue: Queue, buffer: Mem, pattern: Pointer, pattern_size: Size, offset: Size, size: Size, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            103 clEnqueueFillImage(queue: Queue, image: Mem, fill_color: Pointer, origin: Triple, region: Triple, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            104 clEnqueueMigrateMemObjects(queue: Queue, num_mem_objects: Uint, mem_objects: Mems, flags: Flags, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            105 clEnqueueMarkerWithWaitList(queue: Queue, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            106 clEnqueueBarrierWithWaitList(queue: Queue, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            107 clGetExtensionFunctionAddressForPlatform(platform: Platform, func_name: Text) -> Pointer;
            108 clCreateFromGLTexture(context: Context, flags: MemFlags, target: Uint, miplevel: Uint, texture: Uint, errcode_ret: CodeOut) -> Mem;
            109 clGetDeviceIDsFromD3D11KHR(platform: Platform, d3d_device_source: Uint, d3d_object: Pointer, d3d_device_set: Uint, num_entries: Uint, devices: Pointer, num_devices: CountOut) -> Code;
            110 clCreateFromD3D11BufferKHR(context: Context, flags: MemFlags, resource: Pointer, errcode_ret: CodeOut) -> Mem;
            111 clCreateFromD3D11Texture2DKHR(context: Context, flags: MemFlags, resource: Pointer, subresource: Uint, errcode_ret: CodeOut) -> Mem;
            112 clCreateFromD3D11Texture3DKHR(context: Context, flags: MemFlags, resource: Pointer, subresource: Uint, errcode_ret: CodeOut) -> Mem;
            113 clCreateFromDX9MediaSurfaceKHR(context: Context, flags: MemFlags, adapter_type: Uint, surface_info: Pointer, plane: Uint, errcode_ret: CodeOut) -> Mem;
            114 clEnqueueAcquireD3D11ObjectsKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            115 clEnqueueReleaseD3D11ObjectsKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            116 clGetDeviceIDsFromDX9MediaAdapterKHR(platform: Platform, num_media_adapters: Uint, media_adapter_type: Pointer, media_adapters: Pointer, media_adapter_set: Uint, num_entries: Uint, devices: Pointer, num_devices: CountOut) -> Code;
            117 clEnqueueAcquireDX9MediaSurfacesKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            118 clEnqueueReleaseDX9MediaSurfacesKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            119 clCreateFromEGLImageKHR(context: Context, egldisplay: Pointer, eglimage: Pointer, flags: MemFlags, properties: Pointer, errcode_ret: CodeOut) -> Mem;
            120 clEnqueueAcquireEGLObjectsKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            121 clEnqueueReleaseEGLObjectsKHR(queue: Queue, num_objects: Uint, mem_objects: Mems, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            122 clCreateEventFromEGLSyncKHR(context: Context, sync: Pointer, display: Pointer, errcode_ret: CodeOut) -> Event;
            123 clCreateCommandQueueWithProperties(context: Context, device: Device, properties: Pointer, errcode_ret: CodeOut) -> Queue;
            124 clCreatePipe(context: Context, flags: MemFlags, pipe_packet_size: Uint, pipe_max_packets: Uint, properties: Pointer, errcode_ret: CodeOut) -> Mem;
            125 clGetPipeInfo(pipe: Mem, param_name: Info, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            126 clSVMAlloc(context: Context, flags: MemFlags, size: Size, alignment: Uint) -> Pointer;
            127 clSVMFree(context: Context, svm_pointer: Pointer) -> Nothing;
            128 clEnqueueSVMFree(queue: Queue, num_svm_pointers: Uint, svm_pointers: Pointer, pfn_free_func: Pointer, user_data: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            129 clEnqueueSVMMemcpy(queue: Queue, blocking_copy: Bool, dst_ptr: Pointer, src_ptr: Pointer, size: Size, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            130 clEnqueueSVMMemFill(queue: Queue, svm_ptr: Pointer, pattern: Pointer, pattern_size: Size, size: Size, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            131 clEnqueueSVMMap(queue: Queue, blocking_map: Bool, flags: Flags, svm_ptr: Pointer, size: Size, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            132 clEnqueueSVMUnmap(queue: Queue, svm_ptr: Pointer, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            133 clCreateSamplerWithProperties(context: Context, sampler_properties: Pointer, errcode_ret: CodeOut) -> Sampler;
            134 clSetKernelArgSVMPointer(kernel: Kernel, arg_index: Uint, arg_value: Pointer) -> Code;
            135 clSetKernelExecInfo(kernel: Kernel, param_name: Info, param_value_size: Size, param_value: Pointer) -> Code;
            136 clGetKernelSubGroupInfoKHR(in_kernel: Kernel, in_device: Device, param_name: Info, input_value_size: Size, input_value: Pointer, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            137 clCloneKernel(source_kernel: Kernel, errcode_ret: CodeOut) -> Kernel;
            138 clCreateProgramWithIL(context: Context, il: Pointer, length: Size, errcode_ret: CodeOut) -> Program;
            139 clEnqueueSVMMigrateMem(queue: Queue, num_svm_pointers: Uint, svm_pointers: Pointer, sizes: Pointer, flags: Flags, wait_count: Uint, wait_list: Events, event: EventOut) -> Code;
            140 clGetDeviceAndHostTimer(device: Device, device_timestamp: Pointer, host_timestamp: Pointer) -> Code;
            141 clGetHostTimer(device: Device, host_timestamp: Pointer) -> Code;
            142 clGetKernelSubGroupInfo(kernel: Kernel, device: Device, param_name: Info, input_value_size: Size, input_value: Pointer, param_value_size: Size, param_value: Pointer, param_value_size_ret: Pointer) -> Code;
            143 clSetDefaultDeviceCommandQueue(context: Context, device: Device, queue: Queue) -> Code;
            144 clSetProgramReleaseCallback(program: Program, pfn_notify: Pointer, user_data: Pointer) -> Code;
            145 clSetProgramSpecializationConstant(program: Program, spec_id: Uint, spec_size: Size, spec_value: Pointer) -> Code;
            146 clCreateBufferWithProperties(context: Context, properties: Pointer, flags: MemFlags, size: Size, host_ptr: Pointer, errcode_ret: CodeOut) -> Mem;
            147 clCreateImageWithProperties(context: Context, properties: Pointer, flags: MemFlags, image_format: Format, image_desc: Pointer, host_ptr: Pointer, errcode_ret: CodeOut) -> Mem;
            148 clSetContextDestructorCallback(context: Context, pfn_notify: Pointer, user_data: Pointer) -> Code;
        }
    };
}

pub(crate) use with_calls;

macro_rules! describe {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        pub static CALLS: &[Call] = &[$(Call {
            slot: $slot,
            name: stringify!($name),
            parameters: &[$((stringify!($parameter), Kind::$kind)),*],
            result: Kind::$result,
        }),*];
    };
}

with_calls!(describe);
