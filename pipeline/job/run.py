"""One run, from top to bottom: read the input, look up what is known, search the rest, write the tables.

The output folder holds the *tables*, which users read, and the *store*, which keeps every answer ever found.
Each stage is a set of tasks that are safe to repeat. They run in this process, or on Ray if the job is large.
"""

from pipeline.errors import Failed, Stopped
from pipeline.interrupts import Interrupts
from pipeline.job.context import open_job
from pipeline.job.guard import refuse_accidental_drops
from pipeline.job.lookup import look_up_answers, repair_and_look_up_again
from pipeline.job.publish import Publisher
from pipeline.job.read import read_input
from pipeline.job.request import Request
from pipeline.job.search import Search
from pipeline.job.summary import Recorder, Summary
from pipeline.output.state import inspect_folder


def run_job(request: Request, interrupts: Interrupts) -> Summary:
    # Be the folder's only writer, and note what was asked, so that `resume` can finish it.
    with request.folder.locked() as lock, open_job(request, interrupts) as job, job.log.announced():
        # 1. See what the folder holds, and refuse one with files that are not ours.
        folder_state = inspect_folder(request.folder)

        # 2. Turn the input into questions.
        questions = read_input(job, folder_state)

        # 3. Find out which of them the store has answers for, and which need search.
        plan = look_up_answers(job, folder_state, questions)

        # 4. The new tables will replace the old, so refuse if that would lose rows by a slip.
        refuse_accidental_drops(request, folder_state, plan)

        # 5. If the store is damaged or old, fill it up from the tables.
        if plan.store_needs_repair:
            plan = repair_and_look_up_again(job, folder_state, plan)
        job.warn([*job.log.warnings, *plan.warnings])

        # 6. Search. Workers add their answers to the store. Now and then, record how far the run has come,
        #    and write the tables with the answers so far.
        search, publisher = Search(job, plan), Publisher(job, plan, lock)
        recorder = Recorder(job, folder_state, plan, search, publisher, lock)
        try:
            search.start_workers()
            with interrupts.deferred():  # a signal now waits until a step is complete
                while not search.is_finished:
                    if recorder.is_due:
                        recorder.record()
                    if publisher.is_due:
                        search.wait_for_running_tasks()
                        publisher.publish_early(search)
                    search.step()
        except (Stopped, Failed) as cause:
            # Keep all that was found, so that the same command can go on from here.
            with interrupts.finishing():
                search.stop(wait=isinstance(cause, Stopped))
                recorder.record_stop(publish=isinstance(cause, Stopped) or not job.pool.is_large_job)
            interrupts.check()  # a signal that also reached Ray is the true cause
            raise

        # 7. Write the tables from the questions and the store, and record that the run has finished.
        with interrupts.finishing():
            search.stop()
            recorder.record()
            publisher.publish(search)
            job.pool.leave_ray()
            return recorder.record(finished=True)
