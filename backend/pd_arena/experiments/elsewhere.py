"""What is kept about a run that was played on another database and imported whole."""

from pydantic import Field

from pd_arena.schema import Public


class Elsewhere(Public):
    """The origin of an experiment that was run in another database."""

    experiment: int = Field(description="Its id where it ran.")
    digest: str = Field("", description="The same for every copy of this run that holds the same play.")
