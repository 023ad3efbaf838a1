"""The enumerations of SPIR-V, in the notation of `tables`, with the dialect's spelling."""

from barrierc.dialects.spirv.tables import Table

CAPABILITY = Table("""
    0 Matrix  4 Addresses Linkage Kernel  9 Float16 Float64 Int64  22 Int16  39 Int8
    43 Sampled1D  46 SampledBuffer
    [Matrix] 1 Shader
    [Shader] 2 Geometry Tessellation  21 AtomicStorage  25 ImageGatherExtended
        27 StorageImageMultisample UniformBufferArrayDynamicIndexing
        29 SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing
        31 StorageImageArrayDynamicIndexing ClipDistance CullDistance  35 SampleRateShading
        37 SampledRect  40 InputAttachment SparseResidency MinLod  45 SampledCubeArray
        48 ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl
        52 InterpolationFunction TransformFeedback
        55 StorageImageReadWithoutFormat StorageImageWriteWithoutFormat
    [Kernel] 7 Vector16 Float16Buffer  13 ImageBasic  17 Pipes  19 DeviceEnqueue LiteralSampler
    [Int64] 12 Int64Atomics                    [ImageBasic] 14 ImageReadWrite ImageMipmap
    [Tessellation] 23 TessellationPointSize    [Addresses] 38 GenericPointer
    [Geometry] 24 GeometryPointSize  54 GeometryStreams  57 MultiViewport
    [SampledCubeArray] 34 ImageCubeArray       [SampledRect] 36 ImageRect
    [Sampled1D] 44 Image1D                     [SampledBuffer] 47 ImageBuffer
    [1.0 SPV_AMD_shader_ballot] 18 Groups      [1.1 DeviceEnqueue] 58 SubgroupDispatch
    [1.1 Kernel] 59 NamedBarrier               [1.1 Pipes] 60 PipeStorage
    [1.3] 61 GroupNonUniform
    [1.3 GroupNonUniform] 62 GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot
        65 GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered
        68 GroupNonUniformQuad
    [1.5] 69 ShaderLayer ShaderViewportIndex   [1.6] 71 UniformDecoration

    [SPV_KHR_16bit_storage 1.3] 4433 StorageBuffer16BitAccess
        4435 StoragePushConstant16 StorageInputOutput16
    [SPV_KHR_16bit_storage 1.3 StorageBuffer16BitAccess] 4434 StorageUniform16
    [SPV_KHR_8bit_storage 1.5] 4448 StorageBuffer8BitAccess  4450 StoragePushConstant8
    [SPV_KHR_8bit_storage 1.5 StorageBuffer8BitAccess] 4449 UniformAndStorageBuffer8BitAccess
    [SPV_KHR_bfloat16] 5116 BFloat16TypeKHR
    [SPV_KHR_bfloat16 BFloat16TypeKHR] 5117 BFloat16DotProductKHR
    [SPV_KHR_bfloat16 BFloat16TypeKHR CooperativeMatrixKHR] 5118 BFloat16CooperativeMatrixKHR
    [SPV_KHR_bit_instructions] 6025 BitInstructions
    [SPV_KHR_cooperative_matrix] 6022 CooperativeMatrixKHR
    [SPV_KHR_device_group 1.3] 4437 DeviceGroup
    [SPV_KHR_expect_assume] 5629 ExpectAssumeKHR
    [SPV_KHR_float_controls 1.4] 4464 DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve
        4467 RoundingModeRTE RoundingModeRTZ
    [SPV_KHR_fragment_shader_barycentric SPV_NV_fragment_shader_barycentric]
        5284 FragmentBarycentricKHR
    [SPV_KHR_fragment_shading_rate Shader] 4422 FragmentShadingRateKHR
    [SPV_KHR_integer_dot_product 1.6] 6016 DotProductInputAll
        6018 DotProductInput4x8BitPacked DotProduct
    [SPV_KHR_integer_dot_product 1.6 Int8] 6017 DotProductInput4x8Bit
    [SPV_KHR_multiview 1.3 Shader] 4439 MultiView
    [SPV_KHR_physical_storage_buffer SPV_EXT_physical_storage_buffer 1.5 Shader]
        5347 PhysicalStorageBufferAddresses
    [SPV_KHR_post_depth_coverage] 4447 SampleMaskPostDepthCoverage
    [SPV_KHR_ray_cull_mask] 6020 RayCullMaskKHR
    [SPV_KHR_ray_query Shader] 4471 RayQueryProvisionalKHR RayQueryKHR
    [SPV_KHR_ray_tracing Shader] 4479 RayTracingKHR  5353 RayTracingProvisionalKHR
    [SPV_KHR_ray_query SPV_KHR_ray_tracing RayQueryKHR RayTracingKHR]
        4478 RayTraversalPrimitiveCullingKHR
    [SPV_KHR_shader_atomic_counter_ops] 4445 AtomicStorageOps
    [SPV_KHR_shader_ballot] 4423 SubgroupBallotKHR
    [SPV_KHR_shader_clock] 5055 ShaderClockKHR
    [SPV_KHR_shader_draw_parameters 1.3 Shader] 4427 DrawParameters
    [SPV_KHR_subgroup_rotate GroupNonUniform] 6026 GroupNonUniformRotateKHR
    [SPV_KHR_subgroup_vote] 4431 SubgroupVoteKHR
    [SPV_KHR_uniform_group_instructions] 6400 GroupUniformArithmeticKHR
    [SPV_KHR_variable_pointers 1.3 Shader] 4441 VariablePointersStorageBuffer
    [SPV_KHR_variable_pointers 1.3 VariablePointersStorageBuffer] 4442 VariablePointers
    [1.5 SPV_KHR_vulkan_memory_model] 5345 VulkanMemoryModel VulkanMemoryModelDeviceScope
    [SPV_KHR_workgroup_memory_explicit_layout Shader] 4428 WorkgroupMemoryExplicitLayoutKHR
        4430 WorkgroupMemoryExplicitLayout16BitAccessKHR
    [SPV_KHR_workgroup_memory_explicit_layout WorkgroupMemoryExplicitLayoutKHR]
        4429 WorkgroupMemoryExplicitLayout8BitAccessKHR

    [1.6 SPV_EXT_demote_to_helper_invocation Shader] 5379 DemoteToHelperInvocation
    [1.5 SPV_EXT_descriptor_indexing Shader] 5301 ShaderNonUniform RuntimeDescriptorArray
    [1.5 SPV_EXT_descriptor_indexing InputAttachment] 5303 InputAttachmentArrayDynamicIndexing
    [1.5 SPV_EXT_descriptor_indexing SampledBuffer] 5304 UniformTexelBufferArrayDynamicIndexing
    [1.5 SPV_EXT_descriptor_indexing ImageBuffer] 5305 StorageTexelBufferArrayDynamicIndexing
    [1.5 SPV_EXT_descriptor_indexing ShaderNonUniform]
        5306 UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing
        5308 StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing
    [1.5 SPV_EXT_descriptor_indexing InputAttachment ShaderNonUniform]
        5310 InputAttachmentArrayNonUniformIndexing
    [1.5 SPV_EXT_descriptor_indexing SampledBuffer ShaderNonUniform]
        5311 UniformTexelBufferArrayNonUniformIndexing
    [1.5 SPV_EXT_descriptor_indexing ImageBuffer ShaderNonUniform]
        5312 StorageTexelBufferArrayNonUniformIndexing
    [SPV_EXT_float8] 4212 Float8EXT
    [SPV_EXT_float8 Float8EXT CooperativeMatrixKHR] 4213 Float8CooperativeMatrixEXT
    [SPV_EXT_fragment_fully_covered Shader] 5265 FragmentFullyCoveredEXT
    [SPV_EXT_fragment_invocation_density SPV_NV_shading_rate Shader] 5291 FragmentDensityEXT
    [SPV_EXT_fragment_shader_interlock Shader] 5363 FragmentShaderSampleInterlockEXT
        5372 FragmentShaderShadingRateInterlockEXT  5378 FragmentShaderPixelInterlockEXT
    [SPV_EXT_mesh_shader Shader] 5283 MeshShadingEXT
    [SPV_EXT_replicated_composites] 6024 ReplicatedCompositesEXT
    [SPV_EXT_shader_atomic_float_add] 6033 AtomicFloat32AddEXT AtomicFloat64AddEXT
    [SPV_EXT_shader_atomic_float16_add] 6095 AtomicFloat16AddEXT
    [SPV_EXT_shader_atomic_float_min_max] 5612 AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT
        5616 AtomicFloat16MinMaxEXT
    [SPV_EXT_shader_image_int64 Shader] 5016 Int64ImageEXT
    [SPV_EXT_shader_stencil_export Shader] 5013 StencilExportEXT
    [SPV_EXT_shader_viewport_index_layer MultiViewport] 5254 ShaderViewportIndexLayerEXT

    [SPV_ALTERA_blocking_pipes] 5945 BlockingPipesALTERA
    [SPV_AMD_gpu_shader_half_float_fetch Shader] 5008 Float16ImageAMD
    [SPV_AMD_texture_gather_bias_lod Shader] 5009 ImageGatherBiasLodAMD
    [SPV_AMD_shader_fragment_mask Shader] 5010 FragmentMaskAMD
    [SPV_AMD_shader_image_load_store_lod Shader] 5015 ImageReadWriteLodAMD
    [SPV_AMD_weak_linkage Linkage] 5181 WeakLinkageAMD
    [SPV_ARM_tensors Int8] 4174 TensorsARM
    [SPV_ARM_tensors TensorsARM Shader] 4175 StorageTensorArrayDynamicIndexingEXT
    [SPV_ARM_tensors TensorsARM ShaderNonUniform] 4176 StorageTensorArrayNonUniformIndexingEXT
    [SPV_ARM_graph TensorsARM] 4191 GraphARM

    [SPV_INTEL_arbitrary_precision_fixed_point] 5922 ArbitraryPrecisionFixedPointINTEL
    [SPV_INTEL_arbitrary_precision_floating_point] 5845 ArbitraryPrecisionFloatingPointINTEL
    [SPV_INTEL_arbitrary_precision_integers] 5844 ArbitraryPrecisionIntegersINTEL
    [SPV_INTEL_bfloat16_conversion] 6115 Bfloat16ConversionINTEL
    [SPV_INTEL_cache_controls] 6441 CacheControlsINTEL
    [SPV_INTEL_debug_module] 6114 DebugInfoModuleINTEL
    [SPV_INTEL_device_side_avc_motion_estimation] 5696 SubgroupAvcMotionEstimationINTEL
        5697 SubgroupAvcMotionEstimationIntraINTEL SubgroupAvcMotionEstimationChromaINTEL
    [SPV_INTEL_float_controls2] 5582 RoundToInfinityINTEL FloatingPointModeINTEL
        5821 FunctionFloatControlINTEL
    [SPV_INTEL_fp_fast_math_mode Kernel] 5837 FPFastMathModeINTEL
    [SPV_INTEL_fpga_buffer_location] 5920 FPGABufferLocationINTEL
    [SPV_INTEL_fpga_cluster_attributes] 5904 FPGAClusterAttributesINTEL
    [SPV_INTEL_fpga_loop_controls] 5888 FPGALoopControlsINTEL
    [SPV_INTEL_fpga_memory_accesses] 5898 FPGAMemoryAccessesINTEL
    [SPV_INTEL_fpga_memory_attributes] 5824 FPGAMemoryAttributesINTEL
    [SPV_INTEL_fpga_reg] 5948 FPGARegINTEL
    [SPV_INTEL_function_pointers] 5603 FunctionPointersINTEL IndirectReferencesINTEL
    [SPV_INTEL_inline_assembly] 5606 AsmINTEL
    [SPV_INTEL_io_pipes] 5943 IOPipesINTEL
    [SPV_INTEL_kernel_attributes] 5892 KernelAttributesINTEL  5897 FPGAKernelAttributesINTEL
    [SPV_INTEL_long_composites] 6089 LongCompositesINTEL
    [SPV_INTEL_loop_fuse] 5906 LoopFuseINTEL
    [SPV_INTEL_masked_gather_scatter] 6427 MaskedGatherScatterINTEL
    [SPV_INTEL_media_block_io] 5579 SubgroupImageMediaBlockIOINTEL
    [SPV_INTEL_memory_access_aliasing] 5910 MemoryAccessAliasingINTEL
    [SPV_INTEL_optnone] 6094 OptNoneINTEL
    [SPV_INTEL_shader_integer_functions2 Shader] 5584 IntegerFunctions2INTEL
    [SPV_INTEL_split_barrier] 6141 SplitBarrierINTEL
    [SPV_INTEL_subgroups]
        5568 SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL
    [SPV_INTEL_tensor_float32_conversion] 6425 TensorFloat32RoundingINTEL
    [SPV_INTEL_unstructured_loop_controls] 5886 UnstructuredLoopControlsINTEL
    [SPV_INTEL_usm_storage_classes] 5935 USMStorageClassesINTEL
    [SPV_INTEL_variable_length_array] 5817 VariableLengthArrayINTEL
    [SPV_INTEL_vector_compute] 5619 VectorAnyINTEL
    [SPV_INTEL_vector_compute VectorAnyINTEL] 5617 VectorComputeINTEL

    [SPV_NV_bindless_texture] 5390 BindlessTextureNV
    [SPV_NV_compute_shader_derivatives] 5288 ComputeDerivativeGroupQuadsNV
        5350 ComputeDerivativeGroupLinearNV
    [SPV_NV_geometry_shader_passthrough Geometry] 5251 GeometryShaderPassthroughNV
    [SPV_NV_ray_tracing Shader] 5340 RayTracingNV
    [SPV_NV_ray_tracing_motion_blur Shader] 5341 RayTracingMotionBlurNV
    [SPV_NV_sample_mask_override_coverage SampleRateShading] 5249 SampleMaskOverrideCoverageNV
    [SPV_NV_shader_image_footprint] 5282 ImageFootprintNV
    [SPV_NV_shader_sm_builtins Shader] 5373 ShaderSMBuiltinsNV
    [SPV_NV_shader_subgroup_partitioned] 5297 GroupNonUniformPartitionedNV
    [SPV_NV_stereo_view_rendering ShaderViewportMaskNV] 5259 ShaderStereoViewNV
    [SPV_NV_viewport_array2 ShaderViewportIndexLayerEXT] 5255 ShaderViewportMaskNV
    [SPV_NVX_multiview_per_view_attributes MultiView] 5260 PerViewAttributesNV
""")

# Those that bring no capability; the others are named above.
PLAIN_EXTENSIONS = """
    SPV_KHR_linkonce_odr SPV_KHR_no_integer_wrap_decoration SPV_KHR_non_semantic_info
    SPV_KHR_storage_buffer_storage_class SPV_KHR_subgroup_uniform_control_flow
    SPV_KHR_terminate_invocation SPV_AMD_shader_early_and_late_fragment_tests
    SPV_AMD_shader_explicit_vertex_parameter SPV_GOOGLE_decorate_string
    SPV_GOOGLE_hlsl_functionality1 SPV_GOOGLE_user_type SPV_NV_cooperative_matrix
"""

ADDRESSING_MODEL = Table("""
    0 Logical  [Addresses] 1 Physical32 Physical64
    [SPV_KHR_physical_storage_buffer SPV_EXT_physical_storage_buffer 1.5
        PhysicalStorageBufferAddresses] 5348 PhysicalStorageBuffer64
""")
MEMORY_MODEL = Table("""
    [Shader] 0 Simple GLSL450  [Kernel] 2 OpenCL
    [SPV_KHR_vulkan_memory_model 1.5 VulkanMemoryModel] 3 Vulkan
""")

# From here on, a need that a listed capability already brings is left unsaid.

EXECUTION_MODEL = Table("""
    [Shader] 0 Vertex  4 Fragment GLCompute  [Geometry] 3 Geometry  [Kernel] 6 Kernel
    [Tessellation] 1 TessellationControl TessellationEvaluation
    [RayTracingKHR RayTracingNV]
        5313 RayGenerationKHR IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR CallableKHR
    [1.4 MeshShadingEXT] 5364 TaskEXT MeshEXT
""")
EXECUTION_MODE = Table("""
    17 LocalSize  [1.2] 38 LocalSizeId
    [Kernel] 18 LocalSizeHint  30 VecTypeHint ContractionOff
    [1.1 Kernel] 33 Initializer Finalizer  [1.2 Kernel] 39 LocalSizeHintId
    [SubgroupDispatch] 35 SubgroupSize SubgroupsPerWorkgroup
    [1.2 SubgroupDispatch] 37 SubgroupsPerWorkgroupId
    [Shader] 6 PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests
        12 DepthReplacing  14 DepthGreater DepthLess DepthUnchanged
    [Geometry] 0 Invocations  19 InputPoints InputLines InputLinesAdjacency
        23 InputTrianglesAdjacency  28 OutputLineStrip OutputTriangleStrip
    [Tessellation] 1 SpacingEqual SpacingFractionalEven SpacingFractionalOdd
        4 VertexOrderCw VertexOrderCcw  10 PointMode  24 Quads Isolines
    [TransformFeedback] 11 Xfb  [Geometry Tessellation] 22 Triangles
    [Geometry MeshShadingEXT Tessellation] 26 OutputVertices
    [Geometry MeshShadingEXT] 27 OutputPoints
    [MeshShadingEXT] 5269 OutputLinesEXT OutputPrimitivesEXT  5298 OutputTrianglesEXT
    [SPV_KHR_subgroup_uniform_control_flow Shader] 4421 SubgroupUniformControlFlowKHR
    [SampleMaskPostDepthCoverage] 4446 PostDepthCoverage
    [DenormPreserve] 4459 DenormPreserve  [DenormFlushToZero] 4460 DenormFlushToZero
    [SignedZeroInfNanPreserve] 4461 SignedZeroInfNanPreserve
    [RoundingModeRTE] 4462 RoundingModeRTE  [RoundingModeRTZ] 4463 RoundingModeRTZ
    [SPV_AMD_shader_early_and_late_fragment_tests Shader] 5017 EarlyAndLateFragmentTestsAMD
    [StencilExportEXT] 5027 StencilRefReplacingEXT
    [SPV_AMD_shader_early_and_late_fragment_tests StencilExportEXT]
        5079 StencilRefUnchangedFrontAMD StencilRefGreaterFrontAMD StencilRefLessFrontAMD
        5082 StencilRefUnchangedBackAMD StencilRefGreaterBackAMD StencilRefLessBackAMD
    [ComputeDerivativeGroupQuadsNV] 5289 DerivativeGroupQuadsNV
    [ComputeDerivativeGroupLinearNV] 5290 DerivativeGroupLinearNV
    [FragmentShaderPixelInterlockEXT] 5366 PixelInterlockOrderedEXT PixelInterlockUnorderedEXT
    [FragmentShaderSampleInterlockEXT] 5368 SampleInterlockOrderedEXT SampleInterlockUnorderedEXT
    [FragmentShaderShadingRateInterlockEXT]
        5370 ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT
    [VectorComputeINTEL] 5618 SharedLocalMemorySizeINTEL  6417 NamedBarrierCountINTEL
    [RoundToInfinityINTEL] 5620 RoundingModeRTPINTEL RoundingModeRTNINTEL
        5622 FloatingPointModeALTINTEL FloatingPointModeIEEEINTEL
    [KernelAttributesINTEL] 5893 MaxWorkgroupSizeINTEL MaxWorkDimINTEL NoGlobalOffsetINTEL
    [FPGAKernelAttributesINTEL] 5896 NumSIMDWorkitemsINTEL  5903 SchedulerTargetFmaxMhzINTEL
        6154 StreamingInterfaceINTEL
""")
STORAGE_CLASS = Table("""
    0 UniformConstant Input  4 Workgroup CrossWorkgroup  7 Function  11 Image
    [Shader] 2 Uniform Output  9 PushConstant  [Shader VectorComputeINTEL] 6 Private
    [GenericPointer] 8 Generic  [AtomicStorage] 10 AtomicCounter
    [SPV_KHR_storage_buffer_storage_class SPV_KHR_variable_pointers 1.3 Shader] 12 StorageBuffer
    [RayTracingKHR RayTracingNV] 5328 CallableDataKHR IncomingCallableDataKHR
        5338 RayPayloadKHR HitAttributeKHR  5342 IncomingRayPayloadKHR ShaderRecordBufferKHR
    [PhysicalStorageBufferAddresses] 5349 PhysicalStorageBuffer
    [1.4 MeshShadingEXT] 5402 TaskPayloadWorkgroupEXT
    [FunctionPointersINTEL] 5605 CodeSectionINTEL
    [USMStorageClassesINTEL] 5936 DeviceOnlyINTEL HostOnlyINTEL
""")
DECORATION = Table("""
    11 BuiltIn  19 Restrict Aliased Volatile  23 Coherent NonWritable NonReadable
    39 FPRoundingMode
    [Shader] 0 RelaxedPrecision  2 Block  6 ArrayStride  8 GLSLShared GLSLPacked
        13 NoPerspective Flat  16 Centroid  18 Invariant
        30 Location Component Index Binding DescriptorSet Offset  42 NoContraction
    [<1.4 Shader] 3 BufferBlock  [Kernel Shader] 1 SpecId
    [Matrix] 4 RowMajor ColMajor  7 MatrixStride
    [Kernel] 10 CPacked  22 Constant  28 SaturatedConversion  38 FuncParamAttr
        40 FPFastMathMode  44 Alignment
    [Tessellation] 15 Patch  [SampleRateShading] 17 Sample  [GeometryStreams] 29 Stream
    [Shader UniformDecoration] 26 Uniform  [1.4 Shader UniformDecoration] 27 UniformId
    [TransformFeedback] 36 XfbBuffer XfbStride  [Linkage] 41 LinkageAttributes
    [InputAttachment] 43 InputAttachmentIndex  [1.1 Addresses] 45 MaxByteOffset
    [1.2 Kernel] 46 AlignmentId  [1.2 Addresses] 47 MaxByteOffsetId
    [SPV_KHR_no_integer_wrap_decoration 1.4] 4469 NoSignedWrap NoUnsignedWrap
    [SPV_AMD_shader_explicit_vertex_parameter] 4999 ExplicitInterpAMD
    [SampleMaskOverrideCoverageNV] 5248 OverrideCoverageNV
    [GeometryShaderPassthroughNV] 5250 PassthroughNV  [ShaderViewportMaskNV] 5252 ViewportRelativeNV
    [ShaderStereoViewNV] 5256 SecondaryViewportRelativeNV  [MeshShadingEXT] 5271 PerPrimitiveEXT
    [FragmentBarycentricKHR] 5285 PerVertexKHR  [ShaderNonUniform] 5300 NonUniform
    [PhysicalStorageBufferAddresses] 5355 RestrictPointer AliasedPointer
    [BindlessTextureNV] 5398 BindlessSamplerNV BindlessImageNV BoundSamplerNV BoundImageNV
    [1.4 SPV_GOOGLE_hlsl_functionality1] 5634 CounterBuffer UserSemantic
    [SPV_GOOGLE_user_type] 5636 UserTypeGOOGLE
    [IndirectReferencesINTEL] 5602 ReferencedIndirectlyINTEL
    [AsmINTEL] 5607 ClobberINTEL SideEffectsINTEL
    [VectorComputeINTEL] 5599 SIMTCallINTEL  5624 VectorComputeVariableINTEL FuncParamIOKindINTEL
        5626 VectorComputeFunctionINTEL StackCallINTEL GlobalVariableOffsetINTEL
        6085 SingleElementVectorINTEL  6087 VectorComputeCallableFunctionINTEL
        6140 MediaBlockIOINTEL
    [CacheControlsINTEL] 6442 CacheControlLoadINTEL CacheControlStoreINTEL
""")
BUILT_IN = Table("""
    24 NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId
    29 LocalInvocationIndex
    [Kernel] 30 WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset GlobalLinearId
        37 SubgroupMaxSize  39 NumEnqueuedSubgroups
    [GroupNonUniform Kernel] 38 NumSubgroups  40 SubgroupId
    [GroupNonUniform Kernel SubgroupBallotKHR] 36 SubgroupSize  41 SubgroupLocalInvocationId
    [GroupNonUniformBallot SubgroupBallotKHR]
        4416 SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask
    [Shader] 0 Position PointSize  5 VertexId InstanceId  15 FragCoord PointCoord FrontFacing
        20 SampleMask  22 FragDepth HelperInvocation  42 VertexIndex InstanceIndex
    [ClipDistance] 3 ClipDistance  [CullDistance] 4 CullDistance
    [Geometry RayTracingKHR RayTracingNV MeshShadingEXT Tessellation] 7 PrimitiveId
    [Geometry Tessellation] 8 InvocationId
    [Geometry MeshShadingEXT ShaderLayer ShaderViewportIndexLayerEXT] 9 Layer
    [MeshShadingEXT MultiViewport ShaderViewportIndex ShaderViewportIndexLayerEXT] 10 ViewportIndex
    [Tessellation] 11 TessLevelOuter TessLevelInner TessCoord PatchVertices
    [SampleRateShading] 18 SampleId SamplePosition
    [DrawParameters] 4424 BaseVertex BaseInstance  [DrawParameters MeshShadingEXT] 4426 DrawIndex
    [FragmentShadingRateKHR] 4432 PrimitiveShadingRateKHR  4444 ShadingRateKHR
    [DeviceGroup] 4438 DeviceIndex  [MultiView] 4440 ViewIndex
    [StencilExportEXT] 5014 FragStencilRefEXT  [FragmentFullyCoveredEXT] 5264 FullyCoveredEXT
    [FragmentBarycentricKHR] 5286 BaryCoordKHR BaryCoordNoPerspKHR
    [FragmentDensityEXT] 5292 FragSizeEXT FragInvocationCountEXT
    [MeshShadingEXT] 5294 PrimitivePointIndicesEXT PrimitiveLineIndicesEXT
        5296 PrimitiveTriangleIndicesEXT  5299 CullPrimitiveEXT
    [RayTracingKHR RayTracingNV] 5319 LaunchIdKHR LaunchSizeKHR WorldRayOriginKHR
        5322 WorldRayDirectionKHR ObjectRayOriginKHR ObjectRayDirectionKHR RayTminKHR RayTmaxKHR
        5327 InstanceCustomIndexKHR  5330 ObjectToWorldKHR WorldToObjectKHR  5333 HitKindKHR
        5351 IncomingRayFlagsKHR
    [RayTracingKHR] 5352 RayGeometryIndexKHR  [RayCullMaskKHR] 6021 CullMaskKHR
    [ShaderSMBuiltinsNV] 5374 WarpsPerSMNV SMCountNV WarpIDNV SMIDNV
""")
LINKAGE_TYPE = Table("""
    [Linkage] 0 Export Import  [SPV_KHR_linkonce_odr Linkage] 2 LinkOnceODR  [WeakLinkageAMD] 3 Weak
""")

SCOPE = Table("""
    0 CrossDevice Device Workgroup Subgroup Invocation
    [VulkanMemoryModel] 5 QueueFamily  [RayTracingKHR] 6 ShaderCallKHR
""")
GROUP_OPERATION = Table("""
    [GroupNonUniformArithmetic GroupNonUniformBallot Kernel] 0 Reduce InclusiveScan ExclusiveScan
    [GroupNonUniformClustered] 3 ClusteredReduce
    [GroupNonUniformPartitionedNV]
        6 PartitionedReduceNV PartitionedInclusiveScanNV PartitionedExclusiveScanNV
""")
DIM = Table("""
    [Image1D Sampled1D] 0 Dim1D  [] 1 Dim2D Dim3D  [Shader ImageCubeArray] 3 Cube
    [ImageRect SampledRect] 4 Rect  [ImageBuffer SampledBuffer] 5 Buffer
    [InputAttachment] 6 SubpassData
""")
IMAGE_FORMAT = Table("""
    0 Unknown
    [Shader] 1 Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm  21 Rgba32i Rgba16i Rgba8i R32i
        30 Rgba32ui Rgba16ui Rgba8ui R32ui
    [StorageImageExtendedFormats] 6 Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2 Rg16 Rg8 R16 R8
        16 Rgba16Snorm Rg16Snorm Rg8Snorm R16Snorm R8Snorm  25 Rg32i Rg16i Rg8i R16i R8i
        34 Rgb10a2ui Rg32ui Rg16ui Rg8ui R16ui R8ui
    [Int64ImageEXT] 40 R64ui R64i
""")
FP_ROUNDING_MODE = Table("RTE RTZ RTP RTN")
PACKED_VECTOR_FORMAT = Table("[SPV_KHR_integer_dot_product 1.6] PackedVectorFormat4x8Bit")

# The floats that are not IEEE's, by their names in MLIR.
FP_ENCODING = Table("[BFloat16TypeKHR] 0 bf16  [Float8EXT] 4214 f8E4M3FN f8E5M2")


def _masks(text: str) -> Table:
    return Table("0 None " + text, masks=True)


MEMORY_SEMANTICS = _masks("""
    0x2 Acquire Release AcquireRelease SequentiallyConsistent  [Shader] 0x40 UniformMemory
    [] 0x80 SubgroupMemory WorkgroupMemory CrossWorkgroupMemory
    [AtomicStorage] 0x400 AtomicCounterMemory  [] 0x800 ImageMemory
    [VulkanMemoryModel] 0x1000 OutputMemory MakeAvailable MakeVisible Volatile
""")
MEMORY_ACCESS = _masks("""
    0x1 Volatile Aligned Nontemporal
    [VulkanMemoryModel] 0x8 MakePointerAvailable MakePointerVisible NonPrivatePointer
    [MemoryAccessAliasingINTEL] 0x10000 AliasScopeINTELMask NoAliasINTELMask
""")
IMAGE_OPERANDS = _masks("""
    [Shader] 0x1 Bias  [] 0x2 Lod Grad ConstOffset  [ImageGatherExtended] 0x10 Offset ConstOffsets
    [] 0x40 Sample  [MinLod] 0x80 MinLod
    [VulkanMemoryModel] 0x100 MakeTexelAvailable MakeTexelVisible NonPrivateTexel VolatileTexel
    [1.4] 0x1000 SignExtend ZeroExtend  [1.6] 0x4000 Nontemporal  [] 0x10000 Offsets
""")
FUNCTION_CONTROL = _masks("0x1 Inline DontInline Pure Const  [OptNoneINTEL] 0x10000 OptNoneINTEL")
SELECTION_CONTROL = _masks("0x1 Flatten DontFlatten")
LOOP_CONTROL = _masks("""
    0x1 Unroll DontUnroll  [1.1] 0x4 DependencyInfinite DependencyLength
    [1.4] 0x10 MinIterations MaxIterations IterationMultiple PeelCount PartialCount
    [FPGALoopControlsINTEL] 0x10000 InitiationIntervalINTEL MaxConcurrencyINTEL
        0x40000 DependencyArrayINTEL PipelineEnableINTEL LoopCoalesceINTEL MaxInterleavingINTEL
        0x400000 SpeculatedIterationsINTEL NoFusionINTEL
""")
FP_FAST_MATH_MODE = _masks("""
    0x1 NotNaN NotInf NSZ AllowRecip Fast
    [FPFastMathModeINTEL] 0x10000 AllowContractFastINTEL AllowReassocINTEL
""")
COOPERATIVE_MATRIX_OPERANDS = _masks("0x1 ASigned BSigned CSigned ResultSigned AccSat")
