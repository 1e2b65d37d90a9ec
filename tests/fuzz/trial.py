"""One model in onnxruntime and in inferlint, and the tally of how they compare."""

from inferlint.dims import Kind, symbols_of
from tests.fuzz.comparisons import Run, check, compare
from tests.fuzz.excuses import unexcused, without_skipped_loops
from tests.fuzz.fragments import operator_of
from tests.fuzz.oracle import Oracle, Refusal
from tests.fuzz.tally import CONTRADICTION, MISS, Finding, Tally
from tests.runtime import broken_constraints, errors


class Trial:
    """It records only the first finding: the others mostly follow from it."""

    def __init__(self, seed, builder, note=""):
        self.seed, self.builder, self.note = seed, builder, note
        self.model, self.tally = builder.model(), Tally()
        self.checked, self.oracle = check(self.model), Oracle(self.model)
        self.tally.counts["graphs"] += 1
        for found in self.checked.report.diagnostics:
            if found.code == "rule-crashed":
                self._record(CONTRADICTION, found.node, found.message)

    def run(self, sizes):
        """Compare a run with the report. If there is none, return onnxruntime's refusal."""
        feeds = self.builder.feeds(self.model, sizes)
        try:
            run = Run(sizes, feeds | self.oracle.run(feeds))
        except Refusal as refusal:
            self.tally.counts["refused runs"] += 1
            return refusal
        self.tally.counts["compared runs"] += 1
        self.tally.operators.update(map(operator_of, self.model.graph.node))
        self.tally.opsets.add(self.builder.opsets[""])
        checked = without_skipped_loops(self.checked, run)
        if checked is not self.checked:
            self.tally.counts["runs that skip a faulty loop body"] += 1
        if problems := unexcused(checked, run):
            node, complaint = problems[0]
            used = {name: sizes[name] for name in self.checked.analysis.inputs.by_name}
            self._record(CONTRADICTION, node, f"{complaint}, at {used or 'static sizes'}")
        elif compare(checked, run):
            self.tally.counts["excused runs"] += 1
        return None

    def expect_objection(self, refusal, sizes, suspect):
        """The report must foresee a refusal. `suspect` is the node to name if that names none."""
        report, node = self.checked.report, refusal.node or suspect
        if errors(report) or broken_constraints(report, sizes):
            self.tally.counts["refusals foreseen"] += 1
        elif refusal.is_from_python or self._depends_on_data(node, sizes):
            self.tally.counts["refusals that depend on data"] += 1
        else:
            self._record(MISS, node, " ".join(str(refusal).split()))

    def _depends_on_data(self, node, sizes):
        if not self.oracle.loads:
            return False
        steps = (step for step in self.checked.analysis.main.steps if step.node.label == node)
        operands = (variable.type for step in steps for variable in step.reads)
        dims = (dim for value in operands if getattr(value, "ranked", False) for dim in value.shape)
        if any(symbol.kind != Kind.INPUT for dim in dims for symbol in symbols_of(dim)):
            return True
        return self.oracle.depends_on_data(self.builder.feeds(self.model, sizes))

    def _record(self, kind, node, text):
        names = {n.name: f"{n.domain}.{n.op_type}".lstrip(".") for n in self.model.graph.node}
        if not self.tally.findings:
            finding = Finding(kind, self.seed, names.get(node, "no node"), text + self.note)
            self.tally.findings.append(finding)
