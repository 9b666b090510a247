! The last arguments of every `create`.
type(dtfft_precision_t), optional, intent(in) :: precision
type(dtfft_effort_t), optional, intent(in) :: effort
type(dtfft_executor_t), optional, intent(in) :: executor
integer(int32), optional, intent(out) :: error_code
