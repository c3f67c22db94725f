// The cluster's jobs, as pages list them.
import { link, moment, table } from "./dom.js";

export function jobTable(jobs) {
  const row = (job) => [link(`/analyses/${job.id}`, `${job.id}: ${job.game}`), job.state, `${job.finished} of ${job.positions}`, job.user, moment(job.submitted)];
  return table(["Analysis", "State", "#Positions", "User", "Submitted"], jobs.map(row));
}
