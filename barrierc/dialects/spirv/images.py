"""Images, and the few ops that belong to a stage of a graphics pipeline."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.spirv.constraints import (
    ANY,
    FLOAT,
    FLOAT32,
    FLOATS,
    IMAGE,
    INTEGER,
    INTEGERS,
    NUMBER,
    POINTER,
    SAMPLED_IMAGE,
    SAMPLER,
    UNSIGNED32,
    vectors,
)
from barrierc.dialects.spirv.enums import IMAGE_OPERANDS, Quoted
from barrierc.dialects.spirv.instructions import Fields, NeedsByType, instruction
from barrierc.dialects.spirv.types import ImageType, SampledImageType
from barrierc.ir.builtin.shaped import VectorType, lane_count, lane_type
from barrierc.ir.builtin.types import NONE, IntegerType
from barrierc.ir.constraints import Constraint, any_of, optional, variadic
from barrierc.ir.declaration import PURE, READS, TERMINATOR, WRITES, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import COMPUTATION, HIDDEN_ACCESS, STOPS, Access
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Check, DerivedType, Holds
from barrierc.ir.tree import Operation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer

GRAMMAR = Grammar("spirv_images", notations={"IMAGE_OPERANDS": Quoted(IMAGE_OPERANDS)})

IMPLICIT, EXPLICIT, FETCH, NO_LEVEL = range(4)  # how an op chooses its level of detail

_NUMBERS = any_of(FLOATS, INTEGERS)
_FOUR_INTEGERS, _FOUR_FLOATS = vectors(INTEGER, [4]), vectors(FLOAT, [4])
_TEXEL = any_of(_FOUR_INTEGERS, _FOUR_FLOATS)
_LEVELLED_DIMS = ("Dim1D", "Dim2D", "Dim3D", "Cube")
_SIZE_LANES = {"Dim1D": 1, "Buffer": 1, "Dim2D": 2, "Cube": 2, "Rect": 2, "Dim3D": 3}
# The flags after Grad that take an argument each.
_WITH_ARGUMENT = frozenset(
    {"ConstOffset", "Offset", "ConstOffsets", "Offsets", "Sample", "MinLod"}
    | {"MakeTexelAvailable", "MakeTexelVisible"}
)


@GRAMMAR.printer("image_operands")
def print_image_operands(p: Printer, op: Operation, flags: frozenset[str] | None) -> str:
    return "" if flags is None else f'["{IMAGE_OPERANDS.spell(p, flags)}"]'


def _image(op: Signature) -> ImageType:
    type = op.operand_types[0]
    image = type.image if isinstance(type, SampledImageType) else type
    assert isinstance(image, ImageType)
    return image


def _dim(*dims: str) -> Trait:
    summary = f"the Dim operand of the underlying image must be {' or '.join(dims)}"
    return Holds(summary, lambda op: _image(op).dim in dims)


def _dim_not(dim: str) -> Trait:
    summary = f"the Dim operand of the underlying image must not be {dim}"
    return Holds(summary, lambda op: _image(op).dim != dim)


def _sampler_use(*uses: str) -> Trait:
    summary = f"the sampled operand of the underlying image must be {' or '.join(uses)}"
    return Holds(summary, lambda op: _image(op).sampler_use in uses)


def _has_sampled_type(name: str) -> Trait:
    return Holds(
        f"the {name} component type must match the image sampled type",
        lambda op: _image(op).element in (NONE, lane_type(op.type_of(name))),
    )


def _needs_format(verb: str) -> Trait:
    return NeedsByType(
        lambda op: (
            f"StorageImage{verb}WithoutFormat Kernel"
            if _image(op).format == "Unknown" and _image(op).dim != "SubpassData"
            else ""
        )
    )


_SINGLE_SAMPLED = Holds(
    "the MS operand of the underlying image type must be SingleSampled",
    lambda op: _image(op).sampling == "SingleSampled",
)


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise Invalid(complaint, bare=True)


def _check_levelled(image: ImageType, flag: str) -> None:
    demand = f"{flag} must only be used with an image type that has a"
    _require(
        flag == "Grad" or image.dim in _LEVELLED_DIMS,
        f"{demand} dim operand of 1D, 2D, 3D, or Cube",
    )
    _require(image.sampling == "SingleSampled", f"{demand} MS operand of 0")


def _check_gradients(op: Signature, gradients: Sequence[Type]) -> None:
    _require(len(gradients) == 2, "Grad operand requires 2 arguments (scalars or vectors)")
    _check_levelled(_image(op), "Grad")
    lanes = lane_count(op.type_of("coordinate")) - (_image(op).arrayed == "Arrayed")
    for gradient in gradients:
        if isinstance(gradient, VectorType):
            is_float = FLOAT.accepts(gradient.element)
            _require(is_float, "Grad arguments must be a vector of floating-point type")
        else:
            is_float = FLOAT.accepts(gradient)
            _require(is_float, "Grad arguments must be a scalar or vector of floating-point type")
        _require(
            lane_count(gradient) == lanes,
            "number of components of each Grad argument must equal the number of components in "
            "coordinate, minus the array layer component, if present",
        )


def _check_image_operands(op: Signature, level: int) -> None:
    flags, rest = op.get("image_operands"), op.types_of("operand_arguments")
    if flags is None:
        _require(
            not rest, "the Image Operands should encode what operands follow, as per Image Operands"
        )
        return
    _require(not flags >= {"Lod", "Grad"}, "it is invalid to set both the Lod and Grad bits")
    if "Bias" in flags:
        _require(level == IMPLICIT, "Bias is only valid with implicit-lod instructions")
        _require(rest, "Bias operand requires 1 argument")
        _require(FLOAT.accepts(rest.pop(0)), "Bias must be a floating-point type scalar")
        _check_levelled(_image(op), "Bias")
    if "Lod" in flags:
        _require(
            level in (EXPLICIT, FETCH), "Lod is only valid with explicit-lod and fetch instructions"
        )
        _require(rest, "Lod operand requires 1 argument")
        if level == EXPLICIT:
            complaint = "for sampling operations, Lod must be a floating-point type scalar"
            _require(FLOAT.accepts(rest.pop(0)), complaint)
        else:
            complaint = "for fetch operations, Lod must be an integer type scalar"
            _require(isinstance(rest.pop(0), IntegerType), complaint)
        _check_levelled(_image(op), "Lod")
    if "Grad" in flags:
        _require(level == EXPLICIT, "Grad is only valid with explicit-lod instructions")
        _check_gradients(op, rest[:2])
        del rest[:2]
    wanted = len(flags & _WITH_ARGUMENT)
    _require(len(rest) <= wanted, "too many image operand arguments have been provided")
    _require(len(rest) == wanted, "too few image operand arguments have been provided")


def _access(
    name: str, summary: str, fields: Fields, result: Constraint | None, level: int, *traits: Trait
) -> None:
    flags = IMAGE_OPERANDS.kind if level == EXPLICIT else IMAGE_OPERANDS.kind.optional()
    operands = " `,` ".join([f"${each}" for each in fields])
    types = " `,` ".join([f"type(${each})" for each in fields])
    instruction(
        name,
        summary,
        {**fields, "image_operands": flags, "operand_arguments": variadic(ANY)},
        result,
        *traits,
        Check(lambda op: _check_image_operands(op, level)),
        Access(next(iter(fields)), WRITES if result is None else READS),
        format=f"""{operands} custom<image_operands>($image_operands) (`,` $operand_arguments^)?
            attr-dict `:` {types} (`,` type($operand_arguments)^)?"""
        + ("" if result is None else " `->` type($result)"),
    )


_STORAGE_IMAGE = _sampler_use("SamplerUnknown", "NoSampler")
_SAMPLING = (_dim_not("Buffer"), _SINGLE_SAMPLED)

_access(
    "ImageRead",
    "Read a texel without a sampler.",
    {"image": IMAGE, "coordinate": _NUMBERS},
    _NUMBERS,
    NO_LEVEL,
    _STORAGE_IMAGE,
    _has_sampled_type("result"),
    _needs_format("Read"),
)
_access(
    "ImageWrite",
    "Write a texel.",
    {"image": IMAGE, "coordinate": _NUMBERS, "texel": _NUMBERS},
    None,
    NO_LEVEL,
    _STORAGE_IMAGE,
    _dim_not("SubpassData"),
    _has_sampled_type("texel"),
    _needs_format("Write"),
)
_access(
    "ImageFetch",
    "Read one texel of an image that is meant to be sampled.",
    {"image": IMAGE, "coordinate": INTEGERS},
    any_of(_FOUR_FLOATS, _FOUR_INTEGERS),
    FETCH,
    _dim_not("Cube"),
    _sampler_use("NeedSampler"),
    _has_sampled_type("result"),
)
_access(
    "ImageDrefGather",
    "Compare the depth of four texels with a reference.",
    {"sampled_image": SAMPLED_IMAGE, "coordinate": FLOATS, "dref": FLOAT32},
    _TEXEL,
    NO_LEVEL,
    _dim("Dim2D", "Cube", "Rect"),
    _SINGLE_SAMPLED,
    _has_sampled_type("result"),
)
_access(
    "ImageGather",
    "Take one component of four texels.",
    {"sampled_image": SAMPLED_IMAGE, "coordinate": FLOATS, "component": INTEGER},
    _TEXEL,
    NO_LEVEL,
    _dim("Dim2D", "Cube", "Rect"),
    _SINGLE_SAMPLED,
    _has_sampled_type("result"),
)
for projection, how in (("", ""), ("Proj", " a projected coordinate")):
    for comparison, more, result, then in (
        ("", {}, _TEXEL, ""),
        ("Dref", {"dref": FLOAT32}, NUMBER, ", and compare the depth with a reference"),
    ):
        _access(
            f"ImageSample{projection}{comparison}ExplicitLod",
            f"Sample{how} at a stated level of detail{then}.",
            {"sampled_image": SAMPLED_IMAGE, "coordinate": _NUMBERS, **more},
            result,
            EXPLICIT,
            *_SAMPLING,
            _has_sampled_type("result"),
            Holds(
                "either Lod or Grad image operands must be present",
                lambda op: bool(op.get("image_operands") & {"Lod", "Grad"}),
            ),
        )
_access(
    "ImageSampleImplicitLod",
    "Sample at the level of detail that neighbouring invocations imply.",
    {"sampled_image": SAMPLED_IMAGE, "coordinate": FLOATS},
    _TEXEL,
    IMPLICIT,
    *_SAMPLING,
    _has_sampled_type("result"),
)
_access(
    "ImageSampleProjDrefImplicitLod",
    "Sample at a projected coordinate, and compare the depth with a reference.",
    {"sampled_image": SAMPLED_IMAGE, "coordinate": _NUMBERS, "dref": FLOAT32},
    NUMBER,
    IMPLICIT,
    *_SAMPLING,
    Holds(
        "type of 'result' matches image type of 'sampled_image'",
        lambda op: op.type_of("result") is _image(op).element,
    ),
)

instruction(
    "Image",
    "Take the image out of a sampled image.",
    {"sampled_image": SAMPLED_IMAGE},
    IMAGE,
    DerivedType(
        "result",
        "sampled_image",
        lambda type: type.image,
        "type of 'result' matches image type of 'sampled_image'",
    ),
    effects=PURE,
    format="$sampled_image attr-dict `:` type($sampled_image)",
)

# It states no effects, because it must stay in the block that uses it.
instruction(
    "SampledImage",
    "Pair an image with a sampler.",
    {"image": IMAGE, "sampler": SAMPLER},
    SAMPLED_IMAGE,
    Holds(
        "type of 'result' wraps the image type of 'image'",
        lambda op: op.type_of("result").image is _image(op),
    ),
    _sampler_use("SamplerUnknown", "NeedSampler"),
    COMPUTATION,
    format="operands attr-dict `:` type(operands) `->` type($result)",
)

QUERY_SIZE = instruction(
    "ImageQuerySize",
    "Give an image's extents, and its number of layers if it has any.",
    {"image": IMAGE},
    INTEGERS,
    effects=PURE,
    format="$image attr-dict `:` type($image) `->` type($result)",
)


def _check_size_lanes(op: Signature) -> None:
    wanted = _SIZE_LANES[_image(op).dim] + (_image(op).arrayed == "Arrayed")
    found = lane_count(op.type_of("result"))
    _require(
        found == wanted,
        f"expected the result to have {wanted} component(s), but found {found} component(s)",
    )


@QUERY_SIZE.verifier
def verify_query_size(op: Signature) -> None:
    image = _image(op)
    _require(
        image.dim in _SIZE_LANES,
        "the Dim operand of the image type must be 1D, 2D, 3D, Buffer, Cube, or Rect",
    )
    has_levels = image.sampling == "SingleSampled" and image.sampler_use == "NeedSampler"
    _require(
        not (has_levels and image.dim in _LEVELLED_DIMS),
        "if Dim is 1D, 2D, 3D, or Cube, it must also have either an MS of 1 or a Sampled of 0 or 2",
    )
    _check_size_lanes(op)


_ALL_TYPES = "operands attr-dict `:` type(operands) `->` type($result)"

instruction(
    "ImageQuerySizeLod",
    "Give the extents of one level of an image, and its number of layers if it has any.",
    {"image": IMAGE, "level": INTEGER},
    INTEGERS,
    _dim(*_LEVELLED_DIMS),
    _SINGLE_SAMPLED,
    Check(_check_size_lanes),
    effects=PURE,
    format=_ALL_TYPES,
)

for noun in ("levels", "samples"):
    name, summary = f"ImageQuery{noun.title()}", f"Count an image's {noun}."
    instruction(name, summary, {"image": IMAGE}, INTEGER, effects=PURE, format=_ALL_TYPES)

instruction(
    "ImageTexelPointer",
    "Point to a texel, for an atomic.",
    {"image": POINTER, "coordinate": INTEGERS, "sample": INTEGER},
    POINTER,
    Holds("image points to an image", lambda op: IMAGE.accepts(op.type_of("image").pointee)),
    Holds("result points into an image", lambda op: op.type_of("result").storage_class == "Image"),
    effects=PURE,
    format=_ALL_TYPES,
)


# Geometry and mesh stages

instruction(
    "EmitVertex",
    "Add the present outputs to the primitive.",
    {},
    None,
    HIDDEN_ACCESS,
    format="attr-dict",
)
instruction(
    "EndPrimitive",
    "Finish the primitive, and start another.",
    {},
    None,
    HIDDEN_ACCESS,
    format="attr-dict",
)

instruction(
    "EXT.SetMeshOutputs",
    "Say how many vertices and primitives the workgroup makes.",
    {"vertex_count": UNSIGNED32, "primitive_count": UNSIGNED32},
    None,
    HIDDEN_ACCESS,
    format="operands attr-dict `:` type(operands)",
)

EMIT_MESH_TASKS = instruction(
    "EXT.EmitMeshTasks",
    "Launch a grid of mesh workgroups, and stop.",
    {**{f"group_count_{axis}": UNSIGNED32 for axis in "xyz"}, "payload": optional(POINTER)},
    None,
    TERMINATOR,
    STOPS,
    format="operands attr-dict `:` type(operands)",
)


@EMIT_MESH_TASKS.verifier
def verify_payload(op: Signature) -> None:
    payload = op.type_of("payload")
    if payload is not None and payload.storage_class != "TaskPayloadWorkgroupEXT":
        raise Invalid("payload must be a variable with a storage class of TaskPayloadWorkgroupEXT")
