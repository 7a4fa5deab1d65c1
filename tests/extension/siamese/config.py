"""Its block of params.yaml."""

from tracking.config import CropSize, Factor, Model, Schedule, TrackerConfig


class SiameseModel(Model):
    template_size: CropSize = 64
    template_context: Factor = 2.0

    def crops(self) -> list[tuple[int, float]]:
        return [*super().crops(), (self.template_size, self.template_context)]


class Settings(TrackerConfig):
    model: SiameseModel = SiameseModel()
    training: Schedule = Schedule(steps=2000)
