"""`barrierc translate`, which stands in for `mlir-translate`."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.cli import job
from barrierc.cli.console import Console, Content
from barrierc.cli.flags import Flag, Options, Section, Tool, UsageError
from barrierc.driver.encoding import LLVM_IR, decode, decode_mlir, encode
from barrierc.hints import Final
from barrierc.ir.builtin.locations import Source
from barrierc.ir.tree import Operation

TRANSLATIONS: Final = Section("Translations; each one after the first reads the last one's result")
TO_LLVMIR: Final = TRANSLATIONS.add(
    Flag("to-llvmir", "From the llvm, nvvm and rocdl dialects to LLVM IR that LLVM 22 reads.")
)
UPSTREAM_LLVMIR: Final = TRANSLATIONS.add(
    Flag("mlir-to-llvmir", "The same in upstream's exact text, which is newer than LLVM 22.")
)
IMPORT_LLVM: Final = TRANSLATIONS.add(Flag("import-llvm", "From LLVM IR text to the llvm dialect."))
SERIALIZE: Final = TRANSLATIONS.add(Flag("serialize-spirv", "From a spirv.module to a binary."))
DESERIALIZE: Final = TRANSLATIONS.add(Flag("deserialize-spirv", "From a binary to a spirv.module."))
ROUNDTRIP: Final = TRANSLATIONS.add(
    Flag("test-spirv-roundtrip", "From a spirv.module to a binary and back.")
)

LLVMIR: Final = Section("LLVM IR")
PORTABLE: Final = LLVMIR.add(
    Flag("portable-llvmir", "Make --mlir-to-llvmir write what --to-llvmir does.")
)

IMPORT: Final = Section("Reading LLVM IR")
HINT_WARNINGS: Final = IMPORT.add(
    Flag("emit-expensive-warnings", "Warn of each hint that the dialect has no place for.")
)
NAMED_INTRINSICS: Final = IMPORT.add(
    Flag("prefer-unregistered-intrinsics", "Make every intrinsic an llvm.call_intrinsic.")
)
LITERAL_STRUCTS: Final = IMPORT.add(Flag("import-structs-as-literals", "Leave out structs' names."))
DROP_MEMBERS: Final = IMPORT.add(
    Flag("drop-di-composite-type-elements", "Leave the members of types out of the debug info.")
)
IMPORT.add(Flag("convert-debug-rec-to-intrinsics", "No effect: both forms become the same ops."))

SPIRV: Final = Section("SPIR-V")
VALIDATION_PREFIX: Final = SPIRV.add(
    Flag(
        "spirv-save-validation-files-with-prefix",
        "Also save each binary as PREFIX0.spv, PREFIX1.spv and so on, for spirv-val.",
        "PREFIX",
    )
)


class Translator:
    """Each translation takes a chunk of text, or the bytes of a file or of the one before it."""

    def __init__(self, options: Options, console: Console) -> None:
        self.options = options
        self.console = console
        self.job = job.Job(options, console)
        self.saved_binaries = 0
        if options.value(VALIDATION_PREFIX):
            console.may_fork = False  # the files are numbered across chunks

    def run(self) -> int:
        known: dict[Flag, Callable[[Source | bytes], Content]] = {
            TO_LLVMIR: self.to_llvmir,
            UPSTREAM_LLVMIR: lambda input: self.to_llvmir(input, self.options.on(PORTABLE)),
            IMPORT_LLVM: self.import_llvm,
            SERIALIZE: self.serialize,
            DESERIALIZE: self.deserialize,
            ROUNDTRIP: self.roundtrip,
        }
        chosen = [flag for flag, on in self.options.given if on and flag in known]
        if not chosen:
            names = ", ".join([f"--{flag.name}" for flag in known])
            raise UsageError("no translation was chosen", f"choose from {names}")

        def translate(input: Source | bytes) -> Content:
            result = known[chosen[0]](input)
            for flag in chosen[1:]:
                result = known[flag](
                    result if isinstance(result, bytes) else encode("".join(result))
                )
            return result

        if chosen[0] is DESERIALIZE:
            return self.job.whole_binary(translate)
        return self.job.each_chunk(translate, LLVM_IR if chosen[0] is IMPORT_LLVM else None)

    def to_llvmir(self, input: Source | bytes, portable: bool = True) -> Content:
        from barrierc.driver.translation import translate

        return translate(self._load(input), portable, self.options.on(job.KEEP_NAMES))

    def import_llvm(self, input: Source | bytes) -> Content:
        from barrierc.dialects.llvm.functions import has_subprogram
        from barrierc.targets.llvmir.read import read_source
        from barrierc.targets.llvmir.read.importer import ImportOptions

        options = ImportOptions()
        options.moves_records = True
        options.keeps_names = self.options.on(job.KEEP_NAMES)
        options.warns_of_hints = self.options.on(HINT_WARNINGS)
        options.prefers_named_intrinsics = self.options.on(NAMED_INTRINSICS)
        options.literal_structs = self.options.on(LITERAL_STRUCTS)
        options.drops_members = self.options.on(DROP_MEMBERS)
        source = Source(decode(input), self.job.name) if isinstance(input, bytes) else input
        root = read_source(source, options)
        has_lines = any(map(has_subprogram, root.regions[0].ops()))
        return job.show(root, self.options, debug_info=has_lines)

    def serialize(self, input: Source | bytes) -> Content:
        from barrierc.targets.spirv import serialize

        binary = serialize(self._load(input))
        if prefix := self.options.value(VALIDATION_PREFIX):
            self.console.write(f"{prefix}{self.saved_binaries}.spv", [binary])
            self.saved_binaries += 1
        return binary

    def deserialize(self, input: Source | bytes) -> Content:
        from barrierc.targets.spirv import deserialize

        root = deserialize(input if isinstance(input, bytes) else encode(input.text), self.job.name)
        return job.show(root, self.options)

    def roundtrip(self, input: Source | bytes) -> Content:
        from barrierc.targets.spirv import roundtrip

        return job.show(roundtrip(self._load(input)), self.options)

    def _load(self, input: Source | bytes) -> Operation:
        if isinstance(input, bytes):
            input = Source(decode_mlir(input, self.job.name), self.job.name)
        return job.load(input, self.options)


TOOL: Final = Tool(
    "Translate between MLIR and LLVM IR or SPIR-V binaries.",
    [
        TRANSLATIONS,
        job.INPUT,
        job.OUTPUT,
        job.PRINTING,
        job.DIAGNOSTICS,
        LLVMIR,
        IMPORT,
        SPIRV,
        job.COMPATIBILITY,
    ],
    lambda options, console: Translator(options, console).run(),
)
