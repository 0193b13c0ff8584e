package dev.crewdeck.filler.android;

import android.app.job.JobParameters;
import android.app.job.JobService;

/** A job whose whole cost is being scheduled and started. */
public final class Chore extends JobService {
    @Override
    public boolean onStartJob(JobParameters parameters) {
        return false;
    }

    @Override
    public boolean onStopJob(JobParameters parameters) {
        return false;
    }
}
