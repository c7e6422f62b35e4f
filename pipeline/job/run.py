"""One run, from top to bottom: read the input, look up what is known, search the rest, write the tables.

A *question* is a position with all that is asked about it. The output folder holds the *tables*, which users
read, and the *store*, which keeps every answer ever found. Each step is a set of tasks that are safe to
repeat. They run in this process, or on Ray's worker processes if there is enough to do.
"""

from functools import partial

from ..support.errors import Failed, Stopped
from ..support.interrupts import Interrupts
from ..tables.heartbeat import beating
from ..tables.state import inspect_folder
from .context import open_job
from .following import beat_of, name_input_errors
from .guard import refuse_accidental_drops, refuse_other_options
from .lookup import complete_the_store
from .plan import plan_job
from .publish import Publisher
from .request import Request
from .reuse import reuse_answers
from .search import Search
from .summary import ProgressLog, Summary
from .unchanged import forget_volumes


def run_job(request: Request, interrupts: Interrupts) -> Summary:
    with (
        request.folder.locked() as lock,  # against a second run
        open_job(request, interrupts) as job,  # the request, with its workers and its scratch folder
        job.log.saved_as_the_last_request(),  # for `discmax resume`
        beating(request.folder, partial(beat_of, job)),  # for `discmax status`
    ):
        # 1. See what the folder holds. Refuse files that are not ours, and options that do not fit its rows.
        folder_state = inspect_folder(request.folder)
        refuse_other_options(request, folder_state)

        # 2. Turn the files that are new or changed into questions, and find out which of those need search.
        plan = plan_job(job, folder_state, after_reading=partial(name_input_errors, job))

        # 3. The new tables will replace the old. Refuse if a mistake in the command would lose rows.
        refuse_accidental_drops(request, folder_state, plan)
        if not plan.input.unchanged.volumes:
            forget_volumes(request.folder, folder_state.manifest)

        # 4. Copy into the store any answers that only an earlier release's files, or the old tables, have.
        plan = complete_the_store(job, folder_state, plan)

        # 5. Take answers from the folders that `--reuse` names.
        plan = reuse_answers(job, plan)
        job.warn([*job.log.warnings, *plan.warnings])

        # 6. Search. The workers add their answers to the store.
        search = Search(job, plan)
        tables = Publisher(job, plan, lock)
        progress_log = ProgressLog(job, folder_state, plan, search, tables, lock)  # the run's row in `runs`
        try:
            search.start_workers()
            with interrupts.deferred():  # Ctrl-C now waits for the next step.
                while not search.is_finished:
                    if progress_log.is_due:
                        progress_log.tick()
                    if tables.is_due:  # about once a minute, with the answers so far
                        search.wait_for_running_tasks()
                        tables.publish_early(search)
                    search.step()
        except (Stopped, Failed) as cause:
            # Keep all that was found. A large job needs its workers to write the tables, and after a
            # failure they may be gone.
            was_stopped = isinstance(cause, Stopped)
            with interrupts.only_a_second_signal_stops():
                search.stop(wait=was_stopped)
                progress_log.log_stop(publish=was_stopped or not job.pool.is_large_job)
            interrupts.check()  # If Ctrl-C made the workers fail, report the Ctrl-C.
            raise

        # 7. Write the tables. Until they are all in place, the log says that the run is unfinished.
        with interrupts.only_a_second_signal_stops():
            search.stop()
            progress_log.update()
            tables.publish(search)
            job.pool.stop_workers()
            return progress_log.update(finished=True)
