/* An extension that changes the allocator of a class after instances have been allocated. */
typedef unsigned long VALUE;

extern VALUE rb_cObject;
void rb_define_alloc_func(VALUE klass, VALUE (*allocator)(VALUE));
void rb_define_global_function(const char *name, VALUE (*function)(VALUE, VALUE), int arity);
VALUE (*rb_get_alloc_func(VALUE klass))(VALUE);
VALUE rb_iv_set(VALUE object, const char *name, VALUE value);
void rb_undef_alloc_func(VALUE klass);

static VALUE (*allocate_object)(VALUE);

static VALUE allocate_tagged(VALUE klass) {
    VALUE object = allocate_object(klass);
    rb_iv_set(object, "@tag", klass);
    return object;
}

static VALUE define_allocator(VALUE self, VALUE klass) {
    rb_define_alloc_func(klass, allocate_tagged);
    return klass;
}

static VALUE undefine_allocator(VALUE self, VALUE klass) {
    rb_undef_alloc_func(klass);
    return klass;
}

void Init_allocator(void) {
    allocate_object = rb_get_alloc_func(rb_cObject);
    rb_define_global_function("define_allocator", define_allocator, 1);
    rb_define_global_function("undefine_allocator", undefine_allocator, 1);
}
