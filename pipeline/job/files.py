"""Find a run's input files, and take the digest of each."""

from dataclasses import dataclass, field

from ..inputs.digests import Digests, digest_of
from ..inputs.document import MAX_FILE_BYTES
from ..inputs.sources import Source, find_sources
from ..store.schema import FORMAT_VERSION
from ..support.version import __version__
from ..tables.folder import is_result_folder
from .context import Job

_LARGE_FILE = 2**20


@dataclass(frozen=True)
class InputFiles:
    sources: list[Source] = field(default_factory=list)
    skipped: int = 0  # files that their names show to be of other kinds
    digests: list[str | None] = field(default_factory=list)  # for each source
    recipe: str = ""  # a digest of all else that shapes the rows

    def digest(self, span: range) -> str | None:
        """Return the digest of a volume with these sources, or None if one of them cannot be read."""
        digests = self.digests[span.start : span.stop]
        return None if None in digests else digest_of([self.recipe, digests])


def find_files(job: Job) -> InputFiles:
    request, digests = job.request, Digests()
    if request.keys is not None:
        return InputFiles()
    found = find_sources(request.inputs, is_result_folder)
    sources = [_repeatable(job, at, source) for at, source in enumerate(found.files)]
    # Rows that are final do not depend on the time limit, but what is refused as too deep does.
    options = request.settings.recorded | {"time_limit": request.settings.most_empties}
    recipe = digest_of([__version__, FORMAT_VERSION, options, job.context.sizes.chunk])
    are_large = sum(source.size for source in sources) > _LARGE_FILE * len(sources)
    return InputFiles(sources, found.skipped, job.map_here("compare", digests.of, sources, are_large), recipe)


def _repeatable(job: Job, number: int, source: Source) -> Source:
    """Copy a stream to where any task can read it, as often as need be. Return any other source as it is."""
    if not source.is_stream:
        return source
    try:
        with source.open() as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError:
        return source  # Reading it will give the error its row.
    (copy := job.context.scratch / f"stream-{number}").write(data, durable=False)
    return source._replace(place=copy, size=len(data), is_stream=False)
