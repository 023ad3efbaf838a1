"""The instructions of SPIR-V, in the notation of `tables`."""

from barrierc.dialects.spirv.tables import Table

_STRUCTURE = """
    0 Nop Undef SourceContinued Source SourceExtension Name MemberName String Line
    10 Extension ExtInstImport ExtInst  14 MemoryModel EntryPoint ExecutionMode Capability
    19 TypeVoid TypeBool TypeInt TypeFloat TypeVector  25 TypeImage TypeSampler TypeSampledImage
    28 TypeArray  30 TypeStruct  32 TypePointer TypeFunction
    41 ConstantTrue ConstantFalse Constant ConstantComposite  46 ConstantNull
    48 SpecConstantTrue SpecConstantFalse SpecConstant SpecConstantComposite SpecConstantOp
    54 Function FunctionParameter FunctionEnd FunctionCall  71 Decorate MemberDecorate
    245 Phi LoopMerge SelectionMerge Label Branch BranchConditional Switch
    253 Return ReturnValue Unreachable  317 NoLine
    [Shader] 29 TypeRuntimeArray  252 Kill
    [Matrix] 24 TypeMatrix
    [Addresses PhysicalStorageBufferAddresses] 39 TypeForwardPointer
    [1.1] 330 ModuleProcessed
    [SPV_KHR_non_semantic_info] 4433 ExtInstWithForwardRefsKHR
    [1.2] 331 ExecutionModeId
    [1.2 SPV_GOOGLE_hlsl_functionality1] 332 DecorateId
    [1.4 SPV_GOOGLE_decorate_string SPV_GOOGLE_hlsl_functionality1] 5632 DecorateString
    [SPV_ARM_tensors TensorsARM] 4163 TypeTensorARM
    [SPV_EXT_replicated_composites ReplicatedCompositesEXT]
        4461 ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT
"""

_MEMORY = """
    [Shader] 68 ArrayLength
    [] 59 Variable ImageTexelPointer Load Store CopyMemory  65 AccessChain InBoundsAccessChain
    224 ControlBarrier MemoryBarrier  227 AtomicLoad AtomicStore AtomicExchange
    230 AtomicCompareExchange  232 AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub
    236 AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor
    [<1.4 Kernel] 231 AtomicCompareExchangeWeak
    [Addresses] 70 InBoundsPtrAccessChain
    [Addresses PhysicalStorageBufferAddresses VariablePointers VariablePointersStorageBuffer]
        67 PtrAccessChain
    [1.1 NamedBarrier] 327 TypeNamedBarrier NamedBarrierInitialize MemoryNamedBarrier
    [SPV_EXT_shader_atomic_float_add AtomicFloat16AddEXT AtomicFloat32AddEXT AtomicFloat64AddEXT]
        6035 AtomicFAddEXT
    [SPV_EXT_shader_atomic_float_min_max
        AtomicFloat16MinMaxEXT AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT]
        5614 AtomicFMinEXT AtomicFMaxEXT
    [SPV_KHR_shader_clock ShaderClockKHR] 5056 ReadClockKHR
    [SPV_INTEL_split_barrier SplitBarrierINTEL]
        6142 ControlBarrierArriveINTEL ControlBarrierWaitINTEL
    [SPV_INTEL_masked_gather_scatter MaskedGatherScatterINTEL]
        6428 MaskedGatherINTEL MaskedScatterINTEL
"""

_VALUES = """
    [] 77 VectorExtractDynamic VectorInsertDynamic VectorShuffle
    80 CompositeConstruct CompositeExtract CompositeInsert CopyObject
    109 ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert  124 Bitcast
    126 SNegate FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod
    142 VectorTimesScalar  148 Dot IAddCarry ISubBorrow UMulExtended SMulExtended
    154 Any All IsNan IsInf  164 LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot
    169 Select IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual
    176 ULessThan SLessThan ULessThanEqual SLessThanEqual
    180 FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan
    186 FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual
    190 FOrdGreaterThanEqual FUnordGreaterThanEqual
    194 ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical
    197 BitwiseOr BitwiseXor BitwiseAnd Not  205 BitCount  116 QuantizeToF16
    [1.4] 400 CopyLogical
    [Kernel] 121 PtrCastToGeneric GenericCastToPtr GenericCastToPtrExplicit
        158 IsFinite IsNormal  162 Ordered Unordered
    [Addresses PhysicalStorageBufferAddresses] 117 ConvertPtrToU  120 ConvertUToPtr
    [BitInstructions Shader] 201 BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse
    [Matrix] 84 Transpose
        143 MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix OuterProduct
    [SPV_KHR_integer_dot_product 1.6 DotProduct]
        4450 SDot UDot SUDot SDotAccSat UDotAccSat SUDotAccSat
    [SPV_KHR_cooperative_matrix CooperativeMatrixKHR]
        4456 TypeCooperativeMatrixKHR CooperativeMatrixLoadKHR CooperativeMatrixStoreKHR
        4459 CooperativeMatrixMulAddKHR CooperativeMatrixLengthKHR
    [SPV_KHR_expect_assume ExpectAssumeKHR] 5630 AssumeTrueKHR ExpectKHR
    [SPV_INTEL_bfloat16_conversion Bfloat16ConversionINTEL]
        6116 ConvertFToBF16INTEL ConvertBF16ToFINTEL
    [SPV_INTEL_tensor_float32_conversion TensorFloat32RoundingINTEL] 6426 RoundFToTF32INTEL
"""

_GROUPS = """
    [Groups] 263 GroupBroadcast GroupIAdd GroupFAdd GroupFMin GroupUMin GroupSMin
        269 GroupFMax GroupUMax GroupSMax
    [1.3 GroupNonUniform] 333 GroupNonUniformElect
    [1.3 GroupNonUniformVote] 334 GroupNonUniformAll GroupNonUniformAny GroupNonUniformAllEqual
    [1.3 GroupNonUniformBallot]
        337 GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformBallot
        340 GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract
        342 GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB
    [1.3 GroupNonUniformShuffle] 345 GroupNonUniformShuffle GroupNonUniformShuffleXor
    [1.3 GroupNonUniformShuffleRelative] 347 GroupNonUniformShuffleUp GroupNonUniformShuffleDown
    [1.3 GroupNonUniformArithmetic GroupNonUniformClustered GroupNonUniformPartitionedNV]
        349 GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul
        353 GroupNonUniformSMin GroupNonUniformUMin GroupNonUniformFMin
        356 GroupNonUniformSMax GroupNonUniformUMax GroupNonUniformFMax
        359 GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor
        362 GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor
    [1.3 GroupNonUniformQuad] 365 GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap
    [SPV_KHR_shader_ballot SubgroupBallotKHR]
        4421 SubgroupBallotKHR SubgroupFirstInvocationKHR  4432 SubgroupReadInvocationKHR
    [SPV_KHR_subgroup_vote SubgroupVoteKHR] 4428 SubgroupAllKHR SubgroupAnyKHR SubgroupAllEqualKHR
    [GroupNonUniformRotateKHR] 4431 GroupNonUniformRotateKHR
    [SPV_INTEL_subgroups SubgroupBufferBlockIOINTEL]
        5575 SubgroupBlockReadINTEL SubgroupBlockWriteINTEL
    [GroupUniformArithmeticKHR] 6401 GroupIMulKHR GroupFMulKHR
"""

_GRAPHICS = """
    [] 86 SampledImage  88 ImageSampleExplicitLod  95 ImageFetch  98 ImageRead ImageWrite Image
    [Shader] 87 ImageSampleImplicitLod  90 ImageSampleDrefExplicitLod
        92 ImageSampleProjExplicitLod ImageSampleProjDrefImplicitLod ImageSampleProjDrefExplicitLod
        96 ImageGather ImageDrefGather
    [ImageQuery Kernel] 103 ImageQuerySizeLod ImageQuerySize  106 ImageQueryLevels ImageQuerySamples
    [Geometry] 218 EmitVertex EndPrimitive
    [1.4 MeshShadingEXT] 5294 EmitMeshTasksEXT SetMeshOutputsEXT
"""

OPCODES = Table(_STRUCTURE + _MEMORY + _VALUES + _GROUPS + _GRAPHICS)

GLSL = Table("""[Shader]
    1 Round RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees
    13 Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2
    26 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt Determinant MatrixInverse Modf ModfStruct
    37 FMin UMin SMin FMax UMax SMax FClamp UClamp SClamp FMix IMix Step SmoothStep Fma
    51 Frexp FrexpStruct Ldexp PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16
    59 PackDouble2x32 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16 UnpackSnorm4x8 UnpackUnorm4x8
    65 UnpackDouble2x32 Length Distance Cross Normalize FaceForward Reflect Refract
    73 FindILsb FindSMsb FindUMsb  79 NMin NMax NClamp
""")

OPENCL = Table("""[Kernel]
    0 acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign
    14 cos cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp
    32 hypot ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan
    47 nextafter pow pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt
    62 tan tanh tanpi tgamma trunc  99 mix  141 s_abs  151 clz  156 s_max u_max s_min u_min
    184 printf
""")

# By the prefix of their ops: the name under which a module imports the set, and its table.
EXTENDED_SETS = {
    "GL": ("GLSL.std.450", GLSL),
    "CL": ("OpenCL.std", OPENCL),
    "NonSemantic": (
        "NonSemantic.DebugPrintf",
        Table("[1.6 SPV_KHR_non_semantic_info] 1 DebugPrintf"),
    ),
}

# The instructions that have no op. They are listed so that an error can name them.
UNMODELLED = """
    31 TypeOpaque  34 TypeEvent TypeDeviceEvent TypeReserveId TypeQueue TypePipe
    45 ConstantSampler  64 CopyMemorySized
    69 GenericPtrMemSemantics  73 DecorationGroup GroupDecorate GroupMemberDecorate
    89 ImageSampleDrefImplicitLod  91 ImageSampleProjImplicitLod
    101 ImageQueryFormat ImageQueryOrder  105 ImageQueryLod
    118 SatConvertSToU SatConvertUToS  160 SignBitSet LessOrGreater
    207 DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse
    220 EmitStreamVertex EndStreamPrimitive  256 LifetimeStart LifetimeStop
    259 GroupAsyncCopy GroupWaitEvents GroupAll GroupAny
    274 ReadPipe WritePipe ReservedReadPipe ReservedWritePipe ReserveReadPipePackets
    279 ReserveWritePipePackets CommitReadPipe CommitWritePipe IsValidReserveId GetNumPipePackets
    284 GetMaxPipePackets GroupReserveReadPipePackets GroupReserveWritePipePackets
    287 GroupCommitReadPipe GroupCommitWritePipe  291 EnqueueMarker EnqueueKernel
    293 GetKernelNDrangeSubGroupCount GetKernelNDrangeMaxSubGroupSize GetKernelWorkGroupSize
    296 GetKernelPreferredWorkGroupSizeMultiple RetainEvent ReleaseEvent CreateUserEvent
    300 IsValidEvent SetUserEventStatus CaptureEventProfilingInfo GetDefaultQueue BuildNDRange
    305 ImageSparseSampleImplicitLod ImageSparseSampleExplicitLod ImageSparseSampleDrefImplicitLod
    308 ImageSparseSampleDrefExplicitLod  313 ImageSparseFetch ImageSparseGather
    315 ImageSparseDrefGather ImageSparseTexelsResident  318 AtomicFlagTestAndSet AtomicFlagClear
    320 ImageSparseRead SizeOf TypePipeStorage ConstantPipeStorage CreatePipeFromPipeStorage
    325 GetKernelLocalSizeForSubgroupCount GetKernelMaxNumSubgroups
    401 PtrEqual PtrNotEqual PtrDiff  4416 TerminateInvocation
    4445 TraceRayKHR ExecuteCallableKHR  4472 TypeRayQueryKHR RayQueryInitializeKHR
    5341 TypeAccelerationStructureKHR
    5358 TypeCooperativeMatrixNV CooperativeMatrixLoadNV CooperativeMatrixStoreNV
    5361 CooperativeMatrixMulAddNV CooperativeMatrixLengthNV  5380 DemoteToHelperInvocation
    5571 SubgroupShuffleINTEL SubgroupShuffleDownINTEL SubgroupShuffleUpINTEL
    5574 SubgroupShuffleXorINTEL  5633 MemberDecorateString
    6090 TypeStructContinuedINTEL ConstantCompositeContinuedINTEL
    6403 GroupBitwiseAndKHR GroupBitwiseOrKHR GroupBitwiseXorKHR
    6406 GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR
"""


def opcode_name(opcode: int) -> str:
    name = OPCODES.names.get(opcode) or Table(UNMODELLED).names.get(opcode)
    return f"Op{name}" if name else f"opcode {opcode}"
