/** Set to the run's id in every command's environment. */
export const RUN_VARIABLE = "SHONIN_RUN";
