"""Which runs stand behind the tables, and on what each is scored."""

import dataclasses
import itertools
from pathlib import Path

from fdtn_tf.config import Settings, setting
from reproduce.experiment import Experiment, Tests

FLAGFILES = Path(__file__).parents[1] / "datasets"
SYNTHETIC = "moving_mnist", "bouncing_ball"
PREDICTORS = "conv_pgp", "fdtn_conv", "fdtn_fc", "vln"
INTERPOLATORS = "dvf", "super_slomo", "sepconv"
EIC_WEIGHTS = 1, 0.1, 0.01
# The central comparison: no EIC against the paper's best weight with our best interpolator.
STUDY_INTERPOLATOR, STUDY_WEIGHT = "super_slomo", 0.1
STUDY_SEEDS = 1, 2, 3  # All other runs have seed 0, including those that chose the interpolator.
STUDY_INPUTS = {"cues": "--motion_cues", "raw": "--nomotion_cues"}


@dataclasses.dataclass(frozen=True)
class Data(Settings):
    mnist: str = setting("", "Folder with mnist.npz. Default: Keras's download.")
    footage: str = setting("", "Folder of videos to train on.")
    stills: str = setting("", "Folder of photographs, as textures for generated scenes.")
    triplets: str = setting("", "Folders of three frames, to score interpolators on.")
    ucf101: str = setting("", "Folder of UCF101 test clips.")
    kitti: str = setting("", "Folder of KITTI frame folders.")


def gan_name(interpolator: str, weight: float) -> str:
    return f"gan_{interpolator}_{weight}"


def study_name(inputs: str, seed: int, eic: bool) -> str:
    """The run of the central comparison for one of `STUDY_INPUTS`, with or without EIC."""
    return f"study_{inputs}_seed{seed}_{'eic' if eic else 'plain'}"


def experiments(data: Data, runs: Path) -> list[Experiment]:
    """In an order in which each finds the runs that it needs."""
    plan: list[Experiment] = []

    def add(name: str, flagfile: str, tests: Tests, *flags: str, needs: str = "") -> None:
        file = f"--flagfile={FLAGFILES / flagfile}.flags"
        earlier = tuple(each for each in plan if each.name == needs)
        plan.append(Experiment(runs / name, [file, *flags], tests, earlier))

    def generated(name: str, dataset: str, model: str, *flags: str) -> None:
        digits = [f"--data_dir={data.mnist}"] if dataset.startswith("moving_mnist") else []
        tests = {dataset: [f"--dataset={dataset}", "--clips=1000", *digits]}
        add(name, f"{dataset}/{model}", tests, *digits, *flags)
        if (first_stage := FLAGFILES / dataset / f"{model}_start.flags").exists():
            start = Experiment(runs / f"{name}_start", [f"--flagfile={first_stage}", *digits], {})
            plan[-1] = plan[-1].starting_from(start)

    def on_footage(**folders: str) -> Tests:
        whole = ["--dataset=videos", "--split=all"]
        return {name: [*whole, f"--data_dir={path}"] for name, path in folders.items() if path}

    for dataset in SYNTHETIC:
        for model in PREDICTORS:
            generated(f"{dataset}_{model}", dataset, model)
    for stage in ("refine", "transform"):
        generated(f"moving_mnist_no_{stage}", "moving_mnist", "fdtn_fc", f"--no{stage}_model")
    generated("morse", "morse", "preset")
    generated("morse_no_transform", "morse", "preset", "--notransform_model")
    generated("moving_mnist_64", "moving_mnist_64", "fdtn_local")
    generated("moving_mnist_64_fdtn_objects", "moving_mnist_64", "preset")
    if not data.footage:
        return plan

    footage, stills = f"--data_dir={data.footage}", f"--stills_dir={data.stills}"
    for name in INTERPOLATORS:
        add(name, f"videos/{name}", on_footage(triplets=data.triplets), footage, stills)

    def gan(name: str, *flags: str, interpolator: str = "", weight: float = 0) -> None:
        if interpolator:
            flags += f"--interpolator={runs / interpolator}", f"--eic_weight={weight}"
        tests = on_footage(ucf101=data.ucf101, kitti=data.kitti)
        add(name, "videos/dual_motion_gan", tests, footage, *flags, needs=interpolator)

    gan("gan")
    for weight, name in itertools.product(EIC_WEIGHTS, INTERPOLATORS):
        gan(gan_name(name, weight), interpolator=name, weight=weight)
    for seed, inputs in itertools.product(STUDY_SEEDS, STUDY_INPUTS):
        pair = STUDY_INPUTS[inputs], f"--seed={seed}"
        gan(study_name(inputs, seed, eic=False), *pair)
        with_eic = study_name(inputs, seed, eic=True)
        gan(with_eic, *pair, interpolator=STUDY_INTERPOLATOR, weight=STUDY_WEIGHT)
    return plan
