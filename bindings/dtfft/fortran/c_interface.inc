! The calls of dtfft.h and of shim.c. Enums pass as integers.
type, bind(c) :: c_pencil
    integer(c_int8_t) :: dim = 0, ndims = 0
    integer(c_int32_t) :: starts(3) = 0, counts(3) = 0
    integer(c_size_t) :: size = 0
end type

type, bind(c) :: c_older_config
    integer(c_int32_t) :: n_configs_to_test
    logical(c_bool) :: enable_kernel_optimization, force_kernel_optimization
end type

! A creation's arguments, with their defaults.
integer(c_int), parameter :: c2c = 0, r2c = 1, r2r = 2
type, bind(c) :: order
    integer(c_int) :: transform = c2c
    logical(c_bool) :: is_from_dims = .false., has_kinds = .false.
    type(c_pencil) :: pencil = c_pencil()
    integer(c_int) :: kinds(3) = 0
    type(dtfft_precision_t) :: precision = DTFFT_DOUBLE
    type(dtfft_effort_t) :: effort = DTFFT_ESTIMATE
    type(dtfft_executor_t) :: executor = DTFFT_EXECUTOR_NONE
end type

abstract interface
    integer(c_int) function c_query(plan, answer) bind(c)
        import
        type(c_ptr), value :: plan, answer
    end function

    integer(c_int) function c_axes_query(plan, ndims, values) bind(c)
        import
        type(c_ptr), value :: plan
        integer(c_int8_t), intent(inout) :: ndims
        type(c_ptr), intent(inout) :: values
    end function

    integer(c_int) function c_run(plan, in, out, operation, aux) bind(c)
        import
        type(c_ptr), value :: plan, in, out, aux
        integer(c_int), value :: operation
    end function

    integer(c_int) function c_start(plan, in, out, operation, aux, request) bind(c)
        import
        type(c_ptr), value :: plan, in, out, aux
        integer(c_int), value :: operation
        type(c_ptr), intent(inout) :: request
    end function

    integer(c_int) function c_release(plan, address) bind(c)
        import
        type(c_ptr), value :: plan, address
    end function

    pure type(c_ptr) function c_name(code) bind(c)
        import
        integer(c_int), value :: code
    end function
end interface

procedure(c_query), bind(c, name="dtfft_get_element_size") :: c_get_element_size
procedure(c_query), bind(c, name="dtfft_get_alloc_size") :: c_get_alloc_size
procedure(c_query), bind(c, name="dtfft_get_alloc_bytes") :: c_get_alloc_bytes
procedure(c_query), bind(c, name="dtfft_get_aux_size") :: c_get_aux_size
procedure(c_query), bind(c, name="dtfft_get_aux_bytes") :: c_get_aux_bytes
procedure(c_query), bind(c, name="dtfft_get_aux_size_transpose") :: c_get_aux_size_transpose
procedure(c_query), bind(c, name="dtfft_get_aux_bytes_transpose") :: c_get_aux_bytes_transpose
procedure(c_query), bind(c, name="dtfft_get_aux_size_reshape") :: c_get_aux_size_reshape
procedure(c_query), bind(c, name="dtfft_get_aux_bytes_reshape") :: c_get_aux_bytes_reshape
procedure(c_query), bind(c, name="dtfft_get_z_slab_enabled") :: c_get_z_slab_enabled
procedure(c_query), bind(c, name="dtfft_get_y_slab_enabled") :: c_get_y_slab_enabled
procedure(c_query), bind(c, name="dtfft_get_executor") :: c_get_executor
procedure(c_query), bind(c, name="dtfft_get_precision") :: c_get_precision
procedure(c_query), bind(c, name="dtfft_get_backend") :: c_get_backend
procedure(c_query), bind(c, name="dtfft_get_reshape_backend") :: c_get_reshape_backend
#ifdef DTFFT_WITH_CUDA
procedure(c_query), bind(c, name="dtfft_get_platform") :: c_get_platform
procedure(c_query), bind(c, name="dtfft_get_stream") :: c_get_stream
#endif
procedure(c_axes_query), bind(c, name="dtfft_get_dims") :: c_get_dims
procedure(c_axes_query), bind(c, name="dtfft_get_grid_dims") :: c_get_grid_dims
procedure(c_run), bind(c, name="dtfft_execute") :: c_execute
procedure(c_run), bind(c, name="dtfft_transpose") :: c_transpose
procedure(c_run), bind(c, name="dtfft_reshape") :: c_reshape
procedure(c_start), bind(c, name="dtfft_transpose_start") :: c_transpose_start
procedure(c_start), bind(c, name="dtfft_reshape_start") :: c_reshape_start
procedure(c_release), bind(c, name="dtfft_transpose_end") :: c_transpose_end
procedure(c_release), bind(c, name="dtfft_reshape_end") :: c_reshape_end
procedure(c_release), bind(c, name="dtfft_mem_free") :: c_mem_free
procedure(c_name), bind(c, name="dtfft_get_error_string") :: c_get_error_string
procedure(c_name), bind(c, name="dtfft_get_precision_string") :: c_get_precision_string
procedure(c_name), bind(c, name="dtfft_get_executor_string") :: c_get_executor_string
procedure(c_name), bind(c, name="dtfft_get_backend_string") :: c_get_backend_string

interface
    integer(c_int) function c_create(wanted, comm, plan) bind(c, name="wd_fortran_create")
        import
        type(order), intent(in) :: wanted
        integer(c_int), optional, intent(in) :: comm
        type(c_ptr), intent(inout) :: plan
    end function

    integer(c_int) function c_destroy(plan) bind(c, name="dtfft_destroy")
        import
        type(c_ptr), intent(inout) :: plan
    end function

    integer(c_int) function c_report(plan) bind(c, name="dtfft_report")
        import
        type(c_ptr), value :: plan
    end function

    integer(c_int) function c_get_local_sizes(plan, in_starts, in_counts, out_starts, out_counts, &
                                              alloc_size) bind(c, name="dtfft_get_local_sizes")
        import
        type(c_ptr), value :: plan
        integer(c_int32_t), intent(inout) :: in_starts(3), in_counts(3), out_starts(3), &
            out_counts(3)
        integer(c_size_t), intent(inout) :: alloc_size
    end function

    integer(c_int) function c_get_pencil(plan, layout, pencil) bind(c, name="dtfft_get_pencil")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: layout
        type(c_pencil), intent(inout) :: pencil
    end function

    integer(c_int) function c_mem_alloc(plan, bytes, memory) bind(c, name="dtfft_mem_alloc")
        import
        type(c_ptr), value :: plan
        integer(c_size_t), value :: bytes
        type(c_ptr), intent(inout) :: memory
    end function

    pure subroutine c_create_config(config) bind(c, name="dtfft_create_config")
        import
        type(dtfft_config_t), intent(out) :: config
    end subroutine

    pure subroutine c_create_older_config(older) bind(c, name="dtfft_create_older_config")
        import
        type(c_older_config), intent(out) :: older
    end subroutine

    integer(c_int) function c_set_config(config, older) bind(c, name="dtfft_set_older_config")
        import
        type(dtfft_config_t), intent(in) :: config
        type(c_older_config), intent(in) :: older
    end function

    pure logical(c_bool) function c_is_pipelined(backend) bind(c, name="wd_fortran_is_pipelined")
        import
        integer(c_int), value :: backend
    end function

    subroutine c_print_error(code) bind(c, name="wd_fortran_print_error")
        import
        integer(c_int), value :: code
    end subroutine

    pure integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
        import
        type(c_ptr), value :: text
    end function

    pure subroutine c_copy_text(to, from, length) bind(c, name="wd_fortran_copy_text")
        import
        character(kind=c_char), intent(out) :: to(*)
        type(c_ptr), value :: from
        integer(c_size_t), value :: length
    end subroutine
end interface
