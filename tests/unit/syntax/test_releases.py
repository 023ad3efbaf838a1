"""The tables of other releases' spellings agree with the declarations."""

from barrierc.ir.dialect import all_dialects, find_op, op_named
from barrierc.syntax.formats.respelt import former_format, respelt_formats
from barrierc.syntax.releases import FORMER_NAMES, RESPELLINGS, keywords_of

OPS = [op for dialect in all_dialects() for op in dialect.ops.values()]


def test_each_row_fits_its_op():
    for name, respelling in RESPELLINGS.items():
        op = op_named(name)
        assert respelling.edit is None or op.format.count(respelling.edit[0]) == 1, name
        assert not respelling.added.keys() & op.attributes.keys(), name
        assert {*respelling.keywords, *respelling.numbered} <= op.attributes.keys(), name
        assert all(each.entry() for _, each in respelt_formats(op)), name


def test_a_former_name_is_no_present_one():
    for name, former in FORMER_NAMES.items():
        assert find_op(name) is None
        assert former.attributes().keys() == former.implied.keys()
        assert former_format(former).entry()


def test_a_keyword_begins_the_clause_of_one_attribute():
    for op in OPS:
        keywords = [each for name in op.attributes for each in set(keywords_of(op, name))]
        assert len(keywords) == len(set(keywords)), op.name
