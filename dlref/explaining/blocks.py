"""Explain a block: as a whole, and then stage by stage."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dlref.explaining.call import MAX_INPUT_CELLS, Call, assemble, require_small
from dlref.tracing.recording import stages
from dlref.tracing.symbolic import Index, named_arrays
from dlref.viz.scene import Grid, Scene, Step
from dlref.viz.text import cell_name, number


def explain_block(call: Call, explain: Callable[..., Scene]) -> Scene:
    """A Scene with one variant for the whole block, and one for each stage."""
    require_small("x", call.array("x").shape, MAX_INPUT_CELLS)
    ran = stages(call.function, **call.given)
    for stage in ran:
        require_small(f"{stage.name} result", stage.result.shape, MAX_INPUT_CELLS)
    scenes = {stage.name: explain(stage.call) for stage in ran}

    # For each tensor on the way, the cells of x that each of its cells depends on.
    x = ran[0].call.args[0]
    origins: dict[int, dict[Index, set[Index]]] = {id(x): {i: {i} for i in np.ndindex(x.shape)}}
    for stage in ran:
        arguments = Call(stage.call.func, stage.call.args, stage.call.keywords).given
        known = {
            label: origins[id(array)]
            for name, value in arguments.items()
            if name in ("x", "a", "b", "arrays")
            for label, array in named_arrays(name, value).items()
        }
        origins[id(stage.result)] = {
            step.cell[1]: set().union(*(known.get(name, {}).get(at, ()) for name, at in step.reads))
            for step in scenes[stage.name].steps
        }

    result, steps = ran[-1].result, []
    for index, sources in origins[id(result)].items():
        line = (
            (cell_name(("out", index)) + " = ", ""),
            (number(result[index]), "output"),
            (f" depends on {len(sources)} cells of x, through {len(ran)} stages", ""),
        )
        steps.append(Step(("out", index), tuple(("x", at) for at in sorted(sources)), (line,)))
    options = ("stride", "padding", "shortcut")
    title = call.title(name for name in call.given if name not in options)
    whole = assemble(title, [call.grid("x"), Grid("out", result, "output")], steps, "x")
    named = {name: scene.titled(f"{name}: {scene.title}") for name, scene in scenes.items()}
    return replace(whole, variants={"whole block": whole, **named})
